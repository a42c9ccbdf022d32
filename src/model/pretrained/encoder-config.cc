#include "model/pretrained/encoder-config.h"

#include <array>
#include <bit>

#include "base/strings.h"

namespace hearken {
namespace {

void RequireRange(std::string_view what, int64_t value, int least, int most) {
  if (value >= least && value <= most) return;
  throw Error("its {} is {}, but must be from {} to {}", what, value, least, most);
}

void RequireMultiple(std::string_view what, int value, std::string_view other, int divisor) {
  if (value % divisor == 0) return;
  throw Error("its {}, {}, is not a multiple of its {}, {}", what, value, other, divisor);
}

void RequireKernel(std::string_view what, int kernel) {
  RequireRange(what, kernel, 1, 127);
  if (kernel % 2 == 0) throw Error("its {} is {}, but must be odd", what, kernel);
}

void CheckConformer(const EncoderConfig::FastConformer& config) {
  RequireRange("number of mel bands", config.features.bands, 1, 512);
  RequireRange("window", config.features.window, 16, 4096);
  RequireRange("hop", config.features.hop, 16, 4096);
  if (!(config.features.preemphasis >= 0 && config.features.preemphasis <= 1))
    throw Error("its pre-emphasis must be from 0 to 1");
  RequireKernel("convolution kernel", config.kernel);
  RequireKernel("subsampling kernel", config.subsampling_kernel);
  RequireRange("number of subsampling channels", config.subsampling_channels, 1, 2048);
  RequireRange("subsampling factor", config.subsampling, 2, 32);
  if (!std::has_single_bit<unsigned>(config.subsampling))
    throw Error("its subsampling factor, {}, is not a power of 2", config.subsampling);
  RequireMultiple("number of mel bands", config.features.bands, "subsampling factor",
                  config.subsampling);
}

void CheckWav2Vec2(const EncoderConfig::Wav2Vec2& config, int width) {
  RequireRange("number of convolutions", std::ssize(config.convolutions), 1, 16);
  int64_t step = 1;
  for (const auto& [channels, kernel, stride] : config.convolutions) {
    RequireRange("number of convolution channels", channels, 1, 4096);
    RequireRange("convolution kernel", kernel, 1, 64);
    RequireRange("convolution stride", stride, 1, kernel);
    RequireRange("product of the strides", step *= stride, 1, 4096);
  }
  RequireRange("positional kernel", config.position_kernel, 1, 1024);
  RequireRange("number of positional groups", config.position_groups, 1, 256);
  RequireMultiple("width", width, "number of positional groups", config.position_groups);
  RequireRange("adapter width", config.adapter, 0, 4096);
}

}  // namespace

void EncoderConfig::Check() const {
  RequireRange("sample rate", sample_rate, 4000, 192000);
  RequireRange("number of layers", layers, 1, 256);
  RequireRange("width", width, 2, 8192);
  RequireRange("number of heads", heads, 1, 256);
  RequireMultiple("width", width, "number of heads", heads);
  RequireRange("feed-forward width", feed_forward, 1, 65536);
  RequireRange("number of outputs", outputs, 2, 1 << 17);
  RequireRange("blank's column", blank, 0, outputs - 1);
  if (!(norm_epsilon > 0 && norm_epsilon < 1)) throw Error("its epsilon must be between 0 and 1");
  if (architecture == Architecture::kWav2Vec2) return CheckWav2Vec2(wav2vec2, width);
  if (width % 2 != 0) throw Error("its width, {}, must be even", width);
  CheckConformer(conformer);
}

int EncoderConfig::frame_step() const {
  if (architecture == Architecture::kFastConformer)
    return conformer.features.hop * conformer.subsampling;
  int step = 1;
  for (const Convolution& convolution : wav2vec2.convolutions) step *= convolution.stride;
  return step;
}

void RegisterEncoderSettings(EncoderConfig& config, std::string& convolutions, Options& options) {
  options.Add("architecture", &config.architecture, "");
  options.Add("sample-rate", &config.sample_rate, "");
  options.Add("layers", &config.layers, "");
  options.Add("width", &config.width, "");
  options.Add("heads", &config.heads, "");
  options.Add("feed-forward", &config.feed_forward, "");
  options.Add("outputs", &config.outputs, "");
  options.Add("blank", &config.blank, "");
  options.Add("nonlinearity", &config.nonlinearity, "");
  options.Add("norm-epsilon", &config.norm_epsilon, "");
  if (config.architecture == Architecture::kFastConformer) {
    EncoderConfig::FastConformer& own = config.conformer;
    options.Add("mel-bands", &own.features.bands, "");
    options.Add("window", &own.features.window, "");
    options.Add("hop", &own.features.hop, "");
    options.Add("preemphasis", &own.features.preemphasis, "");
    options.Add("kernel", &own.kernel, "");
    options.Add("subsampling", &own.subsampling, "");
    options.Add("subsampling-channels", &own.subsampling_channels, "");
    options.Add("subsampling-kernel", &own.subsampling_kernel, "");
    return;
  }
  EncoderConfig::Wav2Vec2& own = config.wav2vec2;
  options.Add("normalize-audio", &own.normalizes_audio, "");
  options.Add("convolutions", &convolutions, "");
  options.Add("convolution-nonlinearity", &own.convolution_nonlinearity, "");
  options.Add("norm-each-convolution", &own.norms_each_convolution, "");
  options.Add("norm-projection", &own.norms_projection, "");
  options.Add("position-kernel", &own.position_kernel, "");
  options.Add("position-groups", &own.position_groups, "");
  options.Add("norm-position-input", &own.norms_position_input, "");
  options.Add("norm-first", &own.norms_first, "");
  options.Add("adapter", &own.adapter, "");
}

std::string FormatConvolutions(const std::vector<EncoderConfig::Convolution>& convolutions) {
  std::string text;
  for (const auto& [channels, kernel, stride] : convolutions)
    text += fmt::format("{}{}:{}:{}", text.empty() ? "" : ",", channels, kernel, stride);
  return text;
}

std::vector<EncoderConfig::Convolution> ParseConvolutions(std::string_view text) {
  std::vector<EncoderConfig::Convolution> convolutions;
  if (text.empty()) return convolutions;
  for (const std::string_view part : Split(text, ',')) {
    const std::vector<std::string_view> fields = Split(part, ':');
    if (fields.size() != 3) throw Error("each of --convolutions must be channels:kernel:stride");
    const auto field = [&](int index) { return ParseNumber<int>(fields[index]).value_or(0); };
    convolutions.push_back({field(0), field(1), field(2)});
  }
  return convolutions;
}

}  // namespace hearken
