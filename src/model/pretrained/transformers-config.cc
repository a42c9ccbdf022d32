#include "model/pretrained/transformers-config.h"

#include <algorithm>
#include <bit>

#include "model/pretrained/json-settings.h"

namespace hearken {
namespace {

Nonlinearity ReadNonlinearity(const JsonSettings& json, const char* key, const char* otherwise) {
  const std::string name = json.Text(key, otherwise);
  if (name == "gelu") return Nonlinearity::kGelu;
  if (name == "relu") return Nonlinearity::kRelu;
  if (name == "silu" || name == "swish") return Nonlinearity::kSilu;
  json.Refuse(key, "gelu, relu, silu and swish");
}

void RequireValue(const JsonSettings& json, const char* key, int value) {
  if (json.Integer(key, value) != value) json.Refuse(key, fmt::format("{} here", value));
}

void RequireExtractor(const JsonSettings& json, const std::string& name) {
  if (json.Text("feature_extractor_type", name) != name)
    json.Refuse("feature_extractor_type", name + " for this model");
}

// Newer releases of transformers keep the settings inside the processor's.
JsonSettings ReadExtractor(const ModelFolder& folder) {
  const JsonSettings processor(folder.fetch("processor_config.json"));
  return processor.Has("feature_extractor")
             ? processor.Object("feature_extractor")
             : JsonSettings(folder.Require("preprocessor_config.json"));
}

void ReadParakeet(const JsonSettings& top, const JsonSettings& extractor,
                  TransformersConfig& config) {
  const JsonSettings json = top.Object("encoder_config");
  EncoderConfig& encoder = config.encoder;
  encoder.outputs = top.Integer("vocab_size", 1025);
  encoder.blank = top.Integer("pad_token_id", 1024);
  encoder.layers = json.Integer("num_hidden_layers", 24);
  encoder.width = json.Integer("hidden_size", 1024);
  encoder.heads = json.Integer("num_attention_heads", 8);
  encoder.feed_forward = json.Integer("intermediate_size", 4096);
  encoder.nonlinearity = ReadNonlinearity(json, "hidden_act", "silu");
  RequireValue(json, "num_key_value_heads", encoder.heads);
  RequireValue(json, "head_dim", encoder.width / std::max(encoder.heads, 1));
  RequireValue(json, "subsampling_conv_stride", 2);
  RequireExtractor(extractor, "ParakeetFeatureExtractor");
  EncoderConfig::FastConformer& own = encoder.conformer;
  own.kernel = json.Integer("conv_kernel_size", 9);
  own.subsampling = json.Integer("subsampling_factor", 8);
  own.subsampling_channels = json.Integer("subsampling_conv_channels", 256);
  own.subsampling_kernel = json.Integer("subsampling_conv_kernel_size", 3);
  own.features.bands = json.Integer("num_mel_bins", 80);
  own.features.window = extractor.Integer("win_length", 400);
  own.features.hop = extractor.Integer("hop_length", 160);
  own.features.preemphasis =
      extractor.IsNull("preemphasis") ? 0 : extractor.Number("preemphasis", 0.97F);
  if (extractor.Integer("feature_size", 80) != own.features.bands)
    extractor.Refuse("feature_size", "the model's num_mel_bins");
  if (extractor.Integer("n_fft", 512) !=
      static_cast<int>(std::bit_ceil<unsigned>(std::max(own.features.window, 1))))
    extractor.Refuse("n_fft", "the first power of 2 that holds win_length");
  config.prefix = "encoder.";
  config.has_linear_biases = json.Flag("attention_bias", true);
  config.has_convolution_biases = json.Flag("convolution_bias", true);
  config.scales_input = json.Flag("scale_input", true);
}

std::vector<EncoderConfig::Convolution> ReadConvolutions(const JsonSettings& json) {
  const std::vector<int> channels = json.Integers("conv_dim", std::vector(7, 512));
  const std::vector<int> kernels = json.Integers("conv_kernel", {10, 3, 3, 3, 3, 2, 2});
  const std::vector<int> strides = json.Integers("conv_stride", {5, 2, 2, 2, 2, 2, 2});
  if (kernels.size() != channels.size() || strides.size() != channels.size())
    json.Refuse("conv_dim", "a list as long as conv_kernel and conv_stride");
  std::vector<EncoderConfig::Convolution> convolutions(channels.size());
  for (size_t i = 0; i < channels.size(); ++i)
    convolutions[i] = {channels[i], kernels[i], strides[i]};
  return convolutions;
}

void ReadWav2Vec2(const JsonSettings& json, const JsonSettings& extractor, bool is_hubert,
                  TransformersConfig& config) {
  EncoderConfig& encoder = config.encoder;
  encoder.architecture = Architecture::kWav2Vec2;
  encoder.outputs = json.Integer("vocab_size", 32);
  encoder.blank = json.Integer("pad_token_id", 0);
  encoder.layers = json.Integer("num_hidden_layers", 12);
  encoder.width = json.Integer("hidden_size", 768);
  encoder.heads = json.Integer("num_attention_heads", 12);
  encoder.feed_forward = json.Integer("intermediate_size", 3072);
  encoder.nonlinearity = ReadNonlinearity(json, "hidden_act", "gelu");
  encoder.norm_epsilon = json.Number("layer_norm_eps", 1e-5F);
  if (json.Flag("add_adapter", false)) json.Refuse("add_adapter", "false");
  RequireExtractor(extractor, "Wav2Vec2FeatureExtractor");
  RequireValue(extractor, "feature_size", 1);
  EncoderConfig::Wav2Vec2& own = encoder.wav2vec2;
  own.normalizes_audio = extractor.Flag("do_normalize", true);
  own.convolutions = ReadConvolutions(json);
  own.convolution_nonlinearity = ReadNonlinearity(json, "feat_extract_activation", "gelu");
  const std::string norm = json.Text("feat_extract_norm", "group");
  if (norm != "group" && norm != "layer") json.Refuse("feat_extract_norm", "group and layer");
  own.norms_each_convolution = norm == "layer";
  own.norms_projection = !is_hubert || json.Flag("feat_proj_layer_norm", true);
  own.position_kernel = json.Integer("num_conv_pos_embeddings", 128);
  own.position_groups = json.Integer("num_conv_pos_embedding_groups", 16);
  own.norms_position_input = is_hubert && json.Flag("conv_pos_batch_norm", false);
  own.norms_first = json.Flag("do_stable_layer_norm", false);
  own.adapter = own.norms_first ? json.Integer("adapter_attn_dim", 0) : 0;
  config.prefix = is_hubert ? "hubert." : "wav2vec2.";
  config.has_convolution_biases = json.Flag("conv_bias", false);
}

}  // namespace

TransformersConfig TransformersConfig::Read(const ModelFolder& folder) {
  const JsonSettings json(folder.Require("config.json"));
  const std::string type = json.Text("model_type", "");
  if (type != "parakeet_ctc" && type != "wav2vec2" && type != "hubert")
    json.Refuse("model_type",
                "the CTC models parakeet_ctc, wav2vec2 (with XLS-R and MMS) and hubert");
  const JsonSettings extractor = ReadExtractor(folder);
  TransformersConfig config;
  config.encoder.sample_rate = extractor.Integer("sampling_rate", 16000);
  if (type == "parakeet_ctc") {
    ReadParakeet(json, extractor, config);
  } else {
    ReadWav2Vec2(json, extractor, type == "hubert", config);
  }
  WithContext(json.path(), [&] { config.encoder.Check(); });
  return config;
}

}  // namespace hearken
