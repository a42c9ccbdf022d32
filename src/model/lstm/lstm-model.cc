#include "model/lstm/lstm-model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

#include "base/checksum.h"
#include "feat/transform/cmvn.h"
#include "io/file-group.h"
#include "io/files.h"
#include "io/versioned-config.h"
#include "model/lstm/lstm-encoder.h"
#include "model/lstm/nnet-file.h"
#include "model/lstm/quantized-file.h"

namespace hearken {
namespace {

constexpr int kFormatVersion = 2;

// The files that model.conf vouches for. The graph is not among them, as it may be replaced.
using Parts = std::array<std::string, 5>;
Parts ListParts(bool has_encoder) {
  return {has_encoder ? "encoder.conf" : "fbank.conf", "global.cmvn", "final.nnet", "label.counts",
          "tokens.txt"};
}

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

Options ListSettings(LstmModel& model, const Parts& parts, Parts& checksums) {
  Options options;
  model.frontend.input.options.Register(options);
  options.Add("left-context", &model.frontend.input.options.left_context, "");
  options.Add("deltas-after", &model.frontend.input.options.deltas_after, "");
  options.Add("prior-frames", &model.frontend.prior_frames, "");
  options.Add("prior-scale", &model.prior_scale, "");
  for (size_t i = 0; i < parts.size(); ++i) {
    options.Add(fmt::format("crc-{}", parts[i]), &checksums[i], "");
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

void CheckParts(const LstmModel& model, int tokens) {
  const NetInputOptions& input = model.frontend.input.options;
  input.Check();
  const int dim = model.feature_dim();
  if (model.encoder && input.normalize != Normalization::kGlobal)
    throw Error("a frozen encoder's features need --normalize=global");
  if (input.left_context < 0 || input.left_context >= input.stack) {
    throw Error("--left-context must be at least 0 and below --stack");
  }
  if (!(model.frontend.prior_frames >= 0 && model.frontend.prior_frames <= 1e9F) ||
      !(model.prior_scale >= 0 && model.prior_scale <= 10)) {
    throw Error("--prior-frames must be at least 0, and --prior-scale from 0 to 10");
  }
  if (input.InputDim(dim) != model.network.input_dim()) {
    throw Error(
        "the network takes {} inputs, but {} features with {} derivatives in stacks of {} give {}; "
        "use the feature settings that it was trained with",
        model.network.input_dim(), dim, input.delta_order, input.stack, input.InputDim(dim));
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
  if (!model.frontend.input.stats.empty() || input.needs_stats()) {
    Matrix frame(1, dim);
    ApplyCmvn(model.frontend.input.stats, true, frame);
  }
}

}  // namespace

int LstmModel::sample_rate() const {
  return encoder ? encoder->source.config.sample_rate : frontend.sample_rate();
}

int LstmModel::feature_dim() const {
  return encoder ? encoder->feature_dim() : Fbank(frontend.features).dim();
}

double LstmModel::frame_shift() const {
  if (!encoder) return frontend.frame_shift();
  return 1.0 * encoder->frame_step() * frontend.input.options.subsample / sample_rate();
}

void LstmModel::Check(int tokens) const {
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

LstmModel ReadTrainedModel(const std::string& experiment, const FbankOptions& features,
                           const std::string& train_data) {
  const NetInputRecipe recipe = NetInputRecipe::Read(experiment);
  LstmModel model;
  model.frontend.features = features;
  model.frontend.input = recipe;
  if (model.frontend.input.options.normalize == Normalization::kSpeaker && !train_data.empty()) {
    model.frontend.input.stats = ReadTypicalSpeaker(train_data);
  }
  model.network = InferenceNnet(ReadPart<Nnet>(experiment + "/final.nnet"));
  model.label_counts = ReadPart<std::vector<float>>(experiment + "/label.counts");
  return model;
}

LstmModel LstmModel::Read(const std::string& directory) {
  const std::string path = directory + "/model.conf";
  if (!FileExists(path)) {
    throw Error("{} is missing; {}", path,
                FileExists(directory + "/final.nnet")
                    ? "make a model directory of this experiment with hearken pack"
                : FileExists(directory + "/work/.lock")
                    ? "its training has not finished, so run hearken train again"
                    : "name a directory that hearken train or hearken pack made");
  }
  LstmModel model;
  const Parts parts = ListParts(FrozenEncoder::IsIn(directory));
  Parts checksums;
  ReadVersionedConfig(path, kFormatVersion, ListSettings(model, parts, checksums));
  for (size_t i = 0; i < parts.size(); ++i) {
    if (Checksum(directory + '/' + parts[i]) != checksums[i]) {
      throw Error(
          "{}/{} is damaged, or is not the file that this model was made with; copy the whole "
          "directory again, or run hearken pack",
          directory, parts[i]);
    }
  }
  if (FrozenEncoder::IsIn(directory)) {
    model.encoder = FrozenEncoder::Read(directory);
  } else {
    ListFeatures(model.frontend.features).ReadConfig(directory + "/fbank.conf");
  }
  model.frontend.input.stats = ReadPart<DoubleMatrix>(directory + "/global.cmvn");
  model.network = ReadPart<InferenceNnet>(directory + "/final.nnet");
  model.label_counts = ReadPart<std::vector<float>>(directory + "/label.counts");
  return model;
}

void LstmModel::Write(const std::string& directory) const {
  LstmModel copy = *this;
  FileGroup group;
  if (encoder) {
    encoder->Write(directory);
    RemoveFile(directory + "/fbank.conf");
  } else {
    WriteFile(directory + "/fbank.conf", ListFeatures(copy.frontend.features).ToConfig());
    FrozenEncoder::Remove(directory);
  }
  WritePart(directory + "/global.cmvn", true, frontend.input.stats);
  WritePart(directory + "/final.nnet", true, network);
  WritePart(directory + "/label.counts", false, label_counts);
  const Parts parts = ListParts(encoder.has_value());
  Parts checksums;
  for (size_t i = 0; i < parts.size(); ++i) checksums[i] = Checksum(directory + '/' + parts[i]);
  WriteVersionedConfig(directory + "/model.conf", kFormatVersion,
                       ListSettings(copy, parts, checksums));
  group.Commit(directory + "/model.conf");
}

AcousticModel LstmModel::Load(Backend& backend) const {
  AcousticModel model = encoder ? encoder->Load(backend, frontend.input, network)
                                : AcousticModel{std::make_unique<FbankFrontend>(frontend),
                                                std::make_unique<LstmEncoder>(backend, network)};
  model.label_counts = label_counts;
  model.prior_scale = prior_scale;
  return model;
}

}  // namespace hearken
