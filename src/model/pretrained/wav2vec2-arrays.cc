// From the tensors of transformers' Wav2Vec2ForCTC and HubertForCTC to the arrays of Wav2Vec2.
#include <cmath>

#include "model/pretrained/wav2vec2.h"

namespace hearken {
namespace {

using Kind = ArraySpec::Kind;
using Source = const PretrainedCheckpoint&;
using Specs = std::vector<ArraySpec>;

// In these, `theirs` lacks the model's prefix.
ArraySpec Norm(const std::string& ours, const std::string& theirs, int size) {
  return {ours, Kind::kPlain, 2, size, [=](Source source) {
            return source.ReadLayerNorm(source.config().prefix + theirs, size);
          }};
}

ArraySpec Linear(const std::string& ours, const std::string& theirs, Kind kind, int outputs,
                 int inputs) {
  return {ours, kind, outputs, inputs + 1, [=](Source source) {
            return source.ReadAffine(source.config().prefix + theirs, {outputs, inputs});
          }};
}

void ListConvolutions(const EncoderConfig& config, Specs& specs) {
  const EncoderConfig::Wav2Vec2& own = config.wav2vec2;
  int inputs = 1;
  for (size_t i = 0; i < own.convolutions.size(); ++i) {
    const int outputs = own.convolutions[i].channels;
    const int kernel = own.convolutions[i].kernel;
    const std::string ours = fmt::format("convolution.{}", i);
    const std::string theirs = fmt::format("feature_extractor.conv_layers.{}.", i);
    specs.push_back({ours, i == 0 ? Kind::kPlain : Kind::kSensitive, outputs, kernel * inputs + 1,
                     [=](Source source) {
                       return source.ReadAffine(source.config().prefix + theirs + "conv",
                                                {outputs, inputs, kernel},
                                                source.config().has_convolution_biases);
                     }});
    if (i == 0 || own.norms_each_convolution)
      specs.push_back(Norm(ours + ".norm", theirs + "layer_norm", outputs));
    inputs = outputs;
  }
  if (own.norms_projection)
    specs.push_back(Norm("projection.norm", "feature_projection.layer_norm", inputs));
  specs.push_back(Linear("projection", "feature_projection.projection", Kind::kSensitive,
                         config.width, inputs));
}

// Unless a batch norm comes before it, each tap's weights are stored as a direction and a length.
Matrix ReadPositionWeights(Source source, const std::string& name) {
  const EncoderConfig& config = source.config().encoder;
  const int kernel = config.wav2vec2.position_kernel;
  const int inputs = config.width / config.wav2vec2.position_groups;
  if (source.Has(name + "weight"))
    return source.Read(name + "weight", {config.width, inputs, kernel});
  const bool is_old = source.Has(name + "weight_g");
  const Matrix lengths = source.Read(
      name + (is_old ? "weight_g" : "parametrizations.weight.original0"), {1, 1, kernel});
  Matrix weights = source.Read(name + (is_old ? "weight_v" : "parametrizations.weight.original1"),
                               {config.width, inputs, kernel});
  const MatrixView by_tap(weights.data(), config.width * inputs, kernel);
  std::vector<double> gains(kernel);
  for (int row = 0; row < by_tap.rows(); ++row) {
    for (int tap = 0; tap < kernel; ++tap)
      gains[tap] += static_cast<double>(by_tap(row, tap)) * by_tap(row, tap);
  }
  for (int tap = 0; tap < kernel; ++tap) gains[tap] = lengths(0, tap) / std::sqrt(gains[tap]);
  for (int row = 0; row < by_tap.rows(); ++row) {
    for (int tap = 0; tap < kernel; ++tap)
      by_tap(row, tap) = static_cast<float>(by_tap(row, tap) * gains[tap]);
  }
  return weights;
}

void ListPositions(const EncoderConfig& config, Specs& specs) {
  const int width = config.width;
  const int kernel = config.wav2vec2.position_kernel;
  const int cols = width / config.wav2vec2.position_groups;
  if (config.wav2vec2.norms_position_input) {
    specs.push_back({"position.norm", Kind::kPlain, 2, width, [=](Source source) {
                       return source.ReadBatchNorm(
                           source.config().prefix + "encoder.pos_conv_embed.batch_norm", width);
                     }});
  }
  for (int group = 0; group < config.wav2vec2.position_groups; ++group) {
    specs.push_back({fmt::format("position.{}", group), Kind::kSensitive, cols, kernel * cols + 1,
                     [=](Source source) {
                       const std::string name =
                           source.config().prefix + "encoder.pos_conv_embed.conv.";
                       const Matrix weights = ReadPositionWeights(source, name);
                       const Matrix biases = source.Read(name + "bias", {width});
                       return MakeAffine(weights.View().Rows(group * cols, cols), kernel,
                                         biases.View().Rows(group * cols, cols));
                     }});
  }
}

void ListBlock(const EncoderConfig& config, int block, Specs& specs) {
  const int width = config.width;
  const std::string ours = fmt::format("{}.", block);
  const std::string theirs = fmt::format("encoder.layers.{}.", block);
  specs.push_back(Norm(ours + "attention.norm", theirs + "layer_norm", width));
  specs.push_back({ours + "attention.in", Kind::kBulk, 3 * width, width + 1, [=](Source source) {
                     return source.ReadAttention(source.config().prefix + theirs + "attention.",
                                                 true);
                   }});
  specs.push_back(
      Linear(ours + "attention.out", theirs + "attention.out_proj", Kind::kBulk, width, width));
  specs.push_back(Norm(ours + "feed_forward.norm", theirs + "final_layer_norm", width));
  specs.push_back(Linear(ours + "feed_forward.up", theirs + "feed_forward.intermediate_dense",
                         Kind::kBulk, config.feed_forward, width));
  specs.push_back(Linear(ours + "feed_forward.down", theirs + "feed_forward.output_dense",
                         Kind::kBulk, width, config.feed_forward));
  const int adapter = config.wav2vec2.adapter;
  if (adapter == 0) return;
  specs.push_back(Norm(ours + "adapter.norm", theirs + "adapter_layer.norm", width));
  specs.push_back(Linear(ours + "adapter.up", theirs + "adapter_layer.linear_1", Kind::kSensitive,
                         adapter, width));
  specs.push_back(Linear(ours + "adapter.down", theirs + "adapter_layer.linear_2", Kind::kSensitive,
                         width, adapter));
}

}  // namespace

Specs Wav2Vec2::ListArrays(const EncoderConfig& config, std::optional<int> layer) {
  Specs specs;
  if (!layer) {
    specs.push_back(
        {"head", Kind::kSensitive, config.outputs, config.width + 1, [=](Source source) {
           return source.ReadHead("lm_head", {config.outputs, config.width});
         }});
  }
  ListConvolutions(config, specs);
  ListPositions(config, specs);
  specs.push_back(Norm("norm", "encoder.layer_norm", config.width));
  for (int block = 0; block < layer.value_or(config.layers); ++block)
    ListBlock(config, block, specs);
  return specs;
}

}  // namespace hearken
