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
              "Normalise variances too. This and the rest are for Eesen's experiments, whose files "
              "of the same names give the defaults.");
  options.Add("add-deltas", &add_deltas, "Append time derivatives.");
  options.Add("splice-feats", &splice_feats, "Join each frame with its two neighbours.");
  options.Add("subsample-feats", &subsample_feats,
              "Keep one frame in --subsample-frames, before the derivatives.");
  options.Add("subsample-frames", &subsample_frames, "That number.");
  options.Add("splice", &splice, "Join frames as --splice-opts says.");
  options.Add("splice-opts", &splice_opts, "Options of splice-feats.");
  options.Add("skip", &skip, "Keep one frame in --skip-frames, after the derivatives.");
  options.Add("skip-frames", &skip_frames, "That number.");
}

void RefuseEesenOptions(const Options& parsed, const std::string& experiment) {
  for (const std::string_view name : kEesenSettings) {
    if (parsed.WasSet(name)) {
      throw UsageError("{}/input.conf settles the input; leave out --{}", experiment, name);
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
