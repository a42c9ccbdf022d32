#include "model/lstm/eesen-experiment.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "io/files.h"
#include "io/line-reader.h"
#include "model/lstm/nnet-file.h"
#include "table/matrix-io.h"

namespace hearken {
namespace {

constexpr std::array<std::string_view, 9> kEesenSettings{
    "norm-vars", "add-deltas",  "splice-feats", "subsample-feats", "subsample-frames",
    "splice",    "splice-opts", "skip",         "skip-frames"};

// Errors in a file are not errors of usage.
void SetFromFile(Options& options, const std::string& path, std::string_view setting) {
  try {
    options.Set(setting);
  } catch (const UsageError& error) {
    throw Error("{}: {}", path, error.what());
  }
}

EesenInput ReadEesenInput(EesenInput input, const Options& parsed, const std::string& experiment) {
  Options options;
  input.Register(options);
  for (const std::string_view option : kEesenSettings) {
    std::string name(option);
    std::ranges::replace(name, '-', '_');
    const std::string path = fmt::format("{}/{}", experiment, name);
    if (parsed.WasSet(option)) continue;
    if (FileExists(path)) {
      LineReader reader(Input::FromPath(path));
      if (reader.Next()) SetFromFile(options, path, fmt::format("--{}={}", name, reader.line()));
    } else if (name == "norm_vars" || name == "add_deltas") {
      throw Error("{} has neither input.conf nor {}, which training writes; give --{}", experiment,
                  name, option);
    }
  }
  return input;
}

}  // namespace

void EesenInput::Register(Options& options) {
  options.Add("norm-vars", &norm_vars,
              "For an Eesen experiment: CMVN normalises variances as well as means. By default, as "
              "its file norm_vars says.");
  options.Add("add-deltas", &add_deltas,
              "For an Eesen experiment: append deltas and delta-deltas. By default, as its file "
              "add_deltas says.");
  options.Add("splice-feats", &splice_feats,
              "For an Eesen experiment: splice each frame with one neighbour on each side. By "
              "default, as its file splice_feats says.");
  options.Add("subsample-feats", &subsample_feats,
              "For an Eesen experiment: keep one frame in --subsample-frames, before the deltas "
              "are added. By default, as its file subsample_feats says.");
  options.Add("subsample-frames", &subsample_frames,
              "For an Eesen experiment: the subsampling factor of --subsample-feats. By default, "
              "as its file subsample_frames says.");
  options.Add("splice", &splice,
              "For an Eesen experiment: splice frames with the context of --splice-opts. By "
              "default, as its file splice says.");
  options.Add("splice-opts", &splice_opts,
              "For an Eesen experiment: the context of --splice, such as '--left-context=1 "
              "--right-context=1'. By default, as its file splice_opts says.");
  options.Add("skip", &skip,
              "For an Eesen experiment: keep one frame in --skip-frames, after the deltas are "
              "added. By default, as its file skip says.");
  options.Add("skip-frames", &skip_frames,
              "For an Eesen experiment: the subsampling factor of --skip. By default, as its file "
              "skip_frames says.");
}

void RefuseEesenOptions(const Options& parsed, const std::string& experiment) {
  for (const std::string_view name : kEesenSettings) {
    if (parsed.WasSet(name)) {
      throw UsageError("{}/input.conf already sets the network's input; leave out --{}", experiment,
                       name);
    }
  }
}

LstmModel ReadEesenModel(const EesenInput& given, const Options& parsed,
                         const std::string& experiment) {
  const EesenInput input = ReadEesenInput(given, parsed, experiment);
  if ((input.splice && input.splice_feats) ||
      (input.subsample_feats && (input.splice || input.skip))) {
    throw Error("{} splices or subsamples in a second pass, which a model directory cannot hold",
                experiment);
  }
  int left = input.splice ? 4 : input.splice_feats ? 1 : 0;
  int right = left;
  Options context;
  context.Add("left-context", &left, "");
  context.Add("right-context", &right, "");
  for (const std::string_view setting : SplitWords(input.splice_opts)) {
    if (input.splice) SetFromFile(context, "splice_opts", setting);
  }
  LstmModel model;
  model.frontend.input.options = {.norm_vars = input.norm_vars,
                                  .delta_order = input.add_deltas ? 2 : 0,
                                  .stack = std::clamp(left, -1, 64) + 1 + std::clamp(right, -1, 64),
                                  .subsample = input.subsample_feats ? input.subsample_frames
                                               : input.skip          ? input.skip_frames
                                                                     : 1};
  model.frontend.input.options.left_context = left;
  model.frontend.input.options.deltas_after =
      input.subsample_feats ? InputStep::kSubsample : InputStep::kStack;
  model.network = InferenceNnet(ReadObject<Nnet>(experiment + "/final.nnet"));
  model.label_counts = ReadObject<std::vector<float>>(experiment + "/label.counts");
  return model;
}

}  // namespace hearken
