#pragma once
#include <cstdint>

#include "matrix/ops.h"

namespace hearken::cpu {

// The ops that treat each row by itself; see Backend for their meaning.
struct RowKernel {
  void (*activate)(Activation activation, const float* input, int size, float* output);
  void (*activation_gradient)(Activation activation, const float* output, int size, float* grad);
  void (*dropout)(uint32_t seed, float probability, int size, float* values);
  int32_t (*argmax)(const float* values, int size);
  float (*sum_of_squares)(const float* values, int size);
  void (*update)(const UpdateSettings& settings, int size, float* weights, float* gradient,
                 float* velocity, float* squares);
};

// For the current SIMD target.
RowKernel GetRowKernel();

}  // namespace hearken::cpu
