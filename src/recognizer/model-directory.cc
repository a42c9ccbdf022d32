#include "recognizer/model-directory.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

#include "base/checksum.h"
#include "feat/transform/cmvn.h"
#include "io/file-group.h"
#include "io/files.h"
#include "io/versioned-config.h"
#include "model/lstm/inference-nnet.h"
#include "model/lstm/nnet-file.h"
#include "model/lstm/quantized-file.h"

namespace hearken {
namespace {

constexpr int kFormatVersion = 1;

// The files that model.conf vouches for. The graph is not among them, as it may be replaced.
constexpr std::array kParts{"fbank.conf", "global.cmvn", "final.nnet", "label.counts",
                            "tokens.txt"};
using Checksums = std::array<std::string, kParts.size()>;

std::string Checksum(const std::string& path) {
  // A link to a device or a pipe might never end.
  std::error_code ignored;
  if (std::filesystem::is_other(path, ignored)) {
    throw Error("{} is not a regular file; copy the whole directory again", path);
  }
  Input input = Input::FromPath(path);
  uint32_t sum = 0;
  for (std::string_view bytes; !(bytes = input.PeekSome()).empty(); input.Skip(bytes.size())) {
    sum = Crc32(bytes, sum);
  }
  return fmt::format("{:08x}", sum);
}

Options ListSettings(AcousticModel& model, Checksums& checksums) {
  Options options;
  model.input.Register(options);
  options.Add("left-context", &model.left_context, "");
  options.Add("deltas-after", &model.deltas_after, "");
  options.Add("prior-frames", &model.prior_frames, "");
  options.Add("prior-scale", &model.prior_scale, "");
  for (size_t i = 0; i < kParts.size(); ++i) {
    options.Add(fmt::format("crc-{}", kParts[i]), &checksums[i], "");
  }
  return options;
}

Options ListFeatures(FbankOptions& features) {
  Options options;
  features.Register(options);
  return options;
}

template <typename T>
T ReadPart(const std::string& path) {
  Input input = Input::FromPath(path);
  return WithContext(path, [&] { return Codec<T>::Read(input); });
}

template <typename T>
void WritePart(const std::string& path, bool binary, const T& value) {
  Output output = Output::ToPath(path);
  Codec<T>::Write(output, binary, value);
  output.Close();
}

AcousticModel ReadAcousticModel(const std::string& directory) {
  const std::string path = directory + "/model.conf";
  if (!FileExists(path)) {
    throw Error("{} is missing; {}", path,
                FileExists(directory + "/final.nnet")
                    ? "make a model directory of this experiment with hearken pack"
                    : "name a directory that hearken train or hearken pack made");
  }
  AcousticModel model;
  Checksums checksums;
  ReadVersionedConfig(path, kFormatVersion, ListSettings(model, checksums));
  for (size_t i = 0; i < kParts.size(); ++i) {
    if (Checksum(directory + '/' + kParts[i]) != checksums[i]) {
      throw Error(
          "{}/{} is damaged, or is not the file that this model was made with; copy the whole "
          "directory again, or run hearken pack",
          directory, kParts[i]);
    }
  }
  ListFeatures(model.features).ReadConfig(directory + "/fbank.conf");
  model.stats = ReadPart<DoubleMatrix>(directory + "/global.cmvn");
  model.network = ReadPart<InferenceNnet>(directory + "/final.nnet");
  model.label_counts = ReadPart<std::vector<float>>(directory + "/label.counts");
  return model;
}

void CheckParts(const AcousticModel& model, int tokens) {
  model.input.Check();
  const int dim = Fbank(model.features).dim();
  if (model.left_context < 0 || model.left_context >= model.input.stack) {
    throw Error("--left-context must be at least 0 and below --stack");
  }
  if (model.deltas_after != "normalize" && model.deltas_after != "stack" &&
      model.deltas_after != "subsample") {
    throw Error("--deltas-after must be normalize, stack or subsample");
  }
  if (!(model.prior_frames >= 0 && model.prior_frames <= 1e9F) ||
      !(model.prior_scale >= 0 && model.prior_scale <= 10)) {
    throw Error("--prior-frames must be at least 0, and --prior-scale from 0 to 10");
  }
  if (model.input.InputDim(dim) != model.network.input_dim()) {
    throw Error(
        "the network takes {} inputs, but {} features with {} derivatives in stacks of {} give {}; "
        "use the feature settings that it was trained with",
        model.network.input_dim(), dim, model.input.delta_order, model.input.stack,
        model.input.InputDim(dim));
  }
  if (model.network.output_dim() != tokens || std::ssize(model.label_counts) != tokens) {
    throw Error(
        "the network has {} outputs, but there are {} units with the blank, and {} label counts; "
        "use the units and counts that it was trained with",
        model.network.output_dim(), tokens, model.label_counts.size());
  }
  const auto [least, most] = std::ranges::minmax(model.label_counts);
  if (!AllFinite(model.label_counts) || least < 0 || most <= 0) {
    throw Error("the label counts must be finite and at least 0, and not all 0");
  }
  if (!model.stats.empty() || model.input.normalize == "global") {
    Matrix frame(1, dim);
    ApplyCmvn(model.stats, true, frame);
  }
}

}  // namespace

void AcousticModel::Check(int tokens) const {
  try {
    CheckParts(*this, tokens);
  } catch (const UsageError& error) {
    throw Error("{}", error.what());
  }
}

DoubleMatrix ReadTypicalSpeaker(const std::string& data_dir) {
  TableReader<DoubleMatrix> reader("scp:" + data_dir + "/cmvn.scp");
  DoubleMatrix pooled;
  std::vector<double> squared_means;  // Each speaker's, times its frames.
  for (const auto& [speaker, stats] : reader) {
    if (pooled.empty()) pooled = DoubleMatrix(2, stats.cols());
    if (stats.rows() != 2 || stats.cols() < 2 || stats.cols() != pooled.cols()) {
      throw Error("{}: its statistics have the wrong size; run steps/compute_cmvn_stats.sh again",
                  reader.Where());
    }
    const int dim = stats.cols() - 1;
    squared_means.resize(dim);
    for (size_t i = 0; i < stats.size(); ++i) pooled.values()[i] += stats.values()[i];
    for (int col = 0; col < dim && stats(0, dim) > 0; ++col) {
      squared_means[col] += stats(0, col) * stats(0, col) / stats(0, dim);
    }
  }
  if (pooled.empty()) throw Error("{}/cmvn.scp has no speakers", data_dir);
  // What remains is the variance within speakers.
  const int dim = pooled.cols() - 1;
  for (int col = 0; col < dim; ++col) {
    pooled(1, col) += pooled(0, col) * pooled(0, col) / pooled(0, dim) - squared_means[col];
  }
  return pooled;
}

AcousticModel ReadTrainedModel(const std::string& experiment, const FbankOptions& features,
                               const std::string& train_data) {
  const NetInputRecipe recipe = NetInputRecipe::Read(experiment);
  AcousticModel model;
  model.features = features;
  model.input = recipe.options;
  model.stats = recipe.global_stats;
  if (model.input.normalize == "speaker" && !train_data.empty()) {
    model.stats = ReadTypicalSpeaker(train_data);
  }
  model.network = ReadPart<Nnet>(experiment + "/final.nnet");
  model.label_counts = ReadPart<std::vector<float>>(experiment + "/label.counts");
  return model;
}

std::string ModelGraphPath(const std::string& directory) { return directory + "/graph"; }

void WriteModelDirectory(const AcousticModel& model, const std::string& directory) {
  const GraphDirectory graph(ModelGraphPath(directory));
  model.Check(graph.tokens().size());
  AcousticModel copy = model;
  copy.network.accumulators.clear();
  for (LayerSpec& layer : copy.network.layers) layer.has_accumulators = false;
  FileGroup group;
  WriteFile(directory + "/fbank.conf", ListFeatures(copy.features).ToConfig());
  WritePart(directory + "/global.cmvn", true, copy.stats);
  WritePart(directory + "/final.nnet", true, InferenceNnet{std::move(copy.network)});
  WritePart(directory + "/label.counts", false, copy.label_counts);
  graph.tokens().WriteToDirectory(directory);
  Checksums checksums;
  for (size_t i = 0; i < kParts.size(); ++i) checksums[i] = Checksum(directory + '/' + kParts[i]);
  WriteVersionedConfig(directory + "/model.conf", kFormatVersion, ListSettings(copy, checksums));
  group.Commit(directory + "/model.conf");
}

ModelDirectory::ModelDirectory(const std::string& directory, bool quantize)
    : acoustic_(ReadAcousticModel(directory)), graph_(ModelGraphPath(directory)) {
  const TokenList own = TokenList::ReadFromDirectory(directory);
  if (!own.HasSameTokens(tokens())) {
    throw Error("{} was built for another network; run hearken graph on {} again",
                ModelGraphPath(directory), directory);
  }
  WithContext(directory, [&] {
    acoustic_.Check(own.size());
    if (quantize) acoustic_.network = Quantize(acoustic_.network);
  });
}

}  // namespace hearken
