#pragma once
#include <span>

#include "matrix/ops.h"

namespace hearken {

// The ops of Transformer and Conformer encoders, for inference. A batch is its sequences' frames,
// one sequence after the other and with no padding. No op's result for a sequence depends on the
// others.

// output = f(input * W' + b). The input's rows may overlap, which makes it a convolution over time.
struct DenseArgs {
  LinearShape shape;       // In any precision of the device.
  ConstDeviceView packed;  // From PackDense.
  ConstDeviceView input;   // [rows, inputs]
  DeviceView output;       // [rows, outputs]
  Nonlinearity nonlinearity = Nonlinearity::kNone;
};

// values += addend, and then output = f(each row of values, normalised, scaled and shifted).
struct LayerNormArgs {
  ConstDeviceView parameters;  // [2, cols]: the scales, then the shifts.
  float epsilon;
  DeviceView values;
  ConstDeviceView addend;  // Empty for none.
  DeviceView output;       // May be `values`.
  Nonlinearity nonlinearity = Nonlinearity::kNone;
};

// Convolves each channel of one sequence by itself, over time and frequency. A row is a frame, as
// [bands, channels]. An input of one channel feeds them all.
struct DepthwiseArgs {
  ConvolutionAxis time;
  ConvolutionAxis frequency;
  int input_bands;
  ConstDeviceView
      parameters;  // [time.kernel * frequency.kernel + 1, channels]; the last is the bias.
  ConstDeviceView input;
  DeviceView output;
  Nonlinearity nonlinearity = Nonlinearity::kNone;
};

// Multi-head self-attention. Frame i gives frame j the score q_i k_j, unscaled. With positions,
// that gains (q_i + position_bias) p_(i-j), as in Transformer-XL (Dai and others, 2019).
struct AttentionArgs {
  int heads;
  std::span<const int> lengths;  // Of the sequences.
  ConstDeviceView input;         // [rows, 3 * width]: queries, keys and values.
  DeviceView output;             // [rows, width]
  // [2 * n - 1, width], for distances from n - 1 down to 1 - n. No sequence is longer than n.
  ConstDeviceView positions = {};
  ConstDeviceView position_bias = {};  // [1, width]
};

// As Backend: the public functions check the arguments, and a device supplies the private ones.
class EncoderOps {
 public:
  virtual ~EncoderOps() = default;

  // `affine` is [outputs, inputs + 1], with the bias last. The packed form for Precision::kInt8 is
  // the same on every CPU, so it may be stored.
  virtual size_t PackedDenseSize(const LinearShape& shape) const = 0;
  void PackDense(const LinearShape& shape, ConstMatrixView affine, DeviceView packed);
  void Dense(const DenseArgs& args);

  // The most device memory that the ops keep for themselves, until Backend::ReleaseScratch. They
  // work in parts to stay within it.
  virtual size_t most_scratch_bytes() const { return 0; }

  void LayerNorm(const LayerNormArgs& args);
  void Depthwise(const DepthwiseArgs& args);
  void Attention(const AttentionArgs& args);
  // A gated linear unit: each row's first half, times the sigmoid of its second.
  void Glu(ConstDeviceView input, DeviceView output);
  // target += source.
  void Add(ConstDeviceView source, DeviceView target);

 private:
  virtual void DoPackDense(const LinearShape& shape, ConstMatrixView affine, DeviceView packed) = 0;
  virtual void DoDense(const DenseArgs& args) = 0;
  virtual void DoLayerNorm(const LayerNormArgs& args) = 0;
  virtual void DoDepthwise(const DepthwiseArgs& args) = 0;
  virtual void DoAttention(const AttentionArgs& args) = 0;
  virtual void DoGlu(ConstDeviceView input, DeviceView output) = 0;
  virtual void DoAdd(ConstDeviceView source, DeviceView target) = 0;
};

}  // namespace hearken
