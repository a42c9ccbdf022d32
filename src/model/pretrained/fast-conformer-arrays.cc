// From the tensors of transformers' ParakeetForCTC to the arrays of FastConformer.
#include <bit>
#include <cmath>

#include "model/pretrained/fast-conformer.h"

namespace hearken {
namespace {

using Kind = ArraySpec::Kind;
using Source = const PretrainedCheckpoint&;
using Specs = std::vector<ArraySpec>;

void ListSubsampling(const EncoderConfig& config, Specs& specs) {
  const int channels = config.conformer.subsampling_channels;
  const int kernel = config.conformer.subsampling_kernel;
  for (int level = 0; level < std::countr_zero<unsigned>(config.conformer.subsampling); ++level) {
    // The original numbers its ReLUs too.
    const auto theirs = [](int index) {
      return fmt::format("encoder.subsampling.layers.{}", index);
    };
    specs.push_back({fmt::format("subsampling.{}.depthwise", level), Kind::kPlain,
                     kernel * kernel + 1, channels, [=](Source source) {
                       return Transposed(source.ReadAffine(theirs(level == 0 ? 0 : 3 * level - 1),
                                                           {channels, 1, kernel, kernel}));
                     }});
    if (level == 0) continue;
    specs.push_back({fmt::format("subsampling.{}.pointwise", level), Kind::kSensitive, channels,
                     channels + 1, [=](Source source) {
                       return source.ReadAffine(theirs(3 * level), {channels, channels, 1, 1});
                     }});
  }
  const int width = config.width;
  const int bands = config.conformer.features.bands / config.conformer.subsampling;
  const int inputs = bands * channels;
  specs.push_back(
      {"subsampling.out", Kind::kSensitive, width, inputs + 1, [=](Source source) {
         const Matrix weights = source.Read("encoder.subsampling.linear.weight", {width, inputs});
         return Scaled(
             MakeAffine(weights, bands, source.Read("encoder.subsampling.linear.bias", {width})),
             source.config().scales_input ? std::sqrt(static_cast<float>(width)) : 1);
       }});
}

class BlockLister {
 public:
  BlockLister(const EncoderConfig& config, int block, Specs& specs)
      : config_(config),
        ours_(fmt::format("{}.", block)),
        theirs_(fmt::format("encoder.layers.{}.", block)),
        specs_(specs) {}

  void List() {
    ListFeedForward("first", "feed_forward1");
    ListAttention();
    ListConvolution();
    ListFeedForward("second", "feed_forward2");
    ListNorm("norm", "norm_out");
  }

 private:
  void ListNorm(const std::string& ours, const std::string& theirs) {
    specs_.push_back({ours_ + ours, Kind::kPlain, 2, config_.width,
                      [name = theirs_ + theirs, size = config_.width](Source source) {
                        return source.ReadLayerNorm(name, size);
                      }});
  }

  void ListLinear(const std::string& ours, const std::string& theirs, int outputs, int inputs,
                  float factor = 1) {
    specs_.push_back({ours_ + ours, Kind::kBulk, outputs, inputs + 1,
                      [=, name = theirs_ + theirs](Source source) {
                        return Scaled(source.ReadAffine(name, {outputs, inputs},
                                                        source.config().has_linear_biases),
                                      factor);
                      }});
  }

  void ListPointwise(const std::string& ours, const std::string& theirs, int outputs) {
    specs_.push_back({ours_ + ours, Kind::kBulk, outputs, config_.width + 1,
                      [outputs, inputs = config_.width, name = theirs_ + theirs](Source source) {
                        return source.ReadAffine(name, {outputs, inputs, 1},
                                                 source.config().has_convolution_biases);
                      }});
  }

  // Each adds half its output to the stream.
  void ListFeedForward(const std::string& ours, const std::string& theirs) {
    ListNorm(ours + ".norm", "norm_" + theirs);
    ListLinear(ours + ".up", theirs + ".linear1", config_.feed_forward, config_.width);
    ListLinear(ours + ".down", theirs + ".linear2", config_.width, config_.feed_forward, 0.5F);
  }

  // The queries take in the bias for content, which leaves the difference for positions.
  void ListAttention() {
    const int width = config_.width;
    const int heads = config_.heads;
    const int depth = width / heads;
    const std::string prefix = theirs_ + "self_attn.";
    const auto read_bias = [=](Source source, const char* name) {
      return Scaled(source.Read(prefix + name, {heads, depth}),
                    1 / std::sqrt(static_cast<float>(depth)));
    };
    ListNorm("attention.norm", "norm_self_att");
    specs_.push_back(
        {ours_ + "attention.in", Kind::kBulk, 3 * width, width + 1, [=](Source source) {
           Matrix affine = source.ReadAttention(prefix, source.config().has_linear_biases);
           const Matrix content = read_bias(source, "bias_u");
           for (int i = 0; i < width; ++i) affine(i, width) += content.values()[i];
           return affine;
         }});
    specs_.push_back(
        {ours_ + "attention.position_bias", Kind::kPlain, 1, width, [=](Source source) {
           const Matrix content = read_bias(source, "bias_u");
           const Matrix position = read_bias(source, "bias_v");
           Matrix bias(1, width);
           for (int i = 0; i < width; ++i) bias(0, i) = position.values()[i] - content.values()[i];
           return bias;
         }});
    specs_.push_back(
        {ours_ + "attention.positions", Kind::kBulk, width, width + 1, [=](Source source) {
           return source.ReadAffine(prefix + "relative_k_proj", {width, width}, false);
         }});
    ListLinear("attention.out", "self_attn.o_proj", width, width);
  }

  // The depthwise convolution takes in its batch norm.
  void ListConvolution() {
    const int width = config_.width;
    const int kernel = config_.conformer.kernel;
    ListNorm("convolution.norm", "norm_conv");
    ListPointwise("convolution.in", "conv.pointwise_conv1", 2 * width);
    specs_.push_back({ours_ + "convolution.depthwise", Kind::kPlain, kernel + 1, width,
                      [=, prefix = theirs_ + "conv."](Source source) {
                        Matrix taps = Transposed(
                            source.ReadAffine(prefix + "depthwise_conv", {width, 1, kernel},
                                              source.config().has_convolution_biases));
                        const Matrix norm = source.ReadBatchNorm(prefix + "norm", width);
                        for (int channel = 0; channel < width; ++channel) {
                          for (int tap = 0; tap <= kernel; ++tap)
                            taps(tap, channel) *= norm(0, channel);
                          taps(kernel, channel) += norm(1, channel);
                        }
                        return taps;
                      }});
    ListPointwise("convolution.out", "conv.pointwise_conv2", width);
  }

  const EncoderConfig& config_;
  std::string ours_;
  std::string theirs_;
  Specs& specs_;
};

}  // namespace

Specs FastConformer::ListArrays(const EncoderConfig& config, std::optional<int> layer) {
  Specs specs;
  if (!layer) {
    specs.push_back(
        {"head", Kind::kSensitive, config.outputs, config.width + 1, [=](Source source) {
           return source.ReadHead("ctc_head", {config.outputs, config.width, 1});
         }});
  }
  ListSubsampling(config, specs);
  for (int block = 0; block < layer.value_or(config.layers); ++block)
    BlockLister(config, block, specs).List();
  return specs;
}

}  // namespace hearken
