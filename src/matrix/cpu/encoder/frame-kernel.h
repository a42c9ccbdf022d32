#pragma once
#include <span>

#include "matrix/encoder-ops.h"

namespace hearken::cpu {

inline constexpr int kLeastRotation = 64;

// The work of EncoderOps on a single frame.
struct FrameKernel {
  void (*apply)(Nonlinearity nonlinearity, std::span<float> values);
  void (*add)(const float* source, std::span<float> target);
  void (*glu)(const float* input, std::span<float> output);
  void (*layer_norm)(const LayerNormArgs& args, int row);
  void (*depthwise)(const DepthwiseArgs& args, int row);
  // Multiplies the values by `scales`, and takes the unnormalised Walsh-Hadamard transform of each
  // block. Scales and output fill whole blocks, whose size is kLeastRotation times a power of 2.
  void (*rotate)(std::span<const float> values, const float* scales, int block,
                 std::span<float> output);
};

// For the current SIMD target.
FrameKernel GetFrameKernel();

}  // namespace hearken::cpu
