#pragma once
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "matrix/cpu/int8/product-kernel.h"
#include "matrix/cpu/int8/scale-kernel.h"
#include "matrix/quantized-matrix.h"

namespace hearken::int8 {

struct Kernels {
  ProductKernel product = GetProductKernel();
  ScaleKernel scale = GetScaleKernel();
};

// Copies `values` as `parts` equal arrays, each padded with zeros to a multiple of kPanel. Returns
// the end of what it wrote.
float* PadParts(std::span<const float> values, int parts, float* target);

// A quantised matrix as the kernels read it. Its rows are `parts` equal groups, such as an LSTM's
// gates, whose outputs are padded as by PadParts.
class PackedMatrix {
 public:
  // In floats, as are all sizes of memory here; a whole number of cache lines.
  static size_t Size(int rows, int cols, int parts);
  // `memory` has that size.
  static void Pack(const WeightMatrix& matrix, int parts, float* memory);

  // Only points to the kernels, and to what Pack wrote.
  PackedMatrix(const Kernels& kernels, int rows, int cols, int parts, const float* memory);

  int depth() const { return depth_; }  // Bytes in a frame of inputs.
  int width() const { return width_; }  // Sums in a frame of outputs.

  // Makes a frame of inputs, and returns its scale.
  float QuantizeInput(const float* values, uint8_t* inputs) const {
    return kernels_.scale.quantize(values, col_scales_, cols_, inputs);
  }

  void Multiply(const uint8_t* inputs, int frames, int32_t* sums, bool backward = false) const {
    kernels_.product.multiply({weights_, offsets_, inputs, sums, frames, depth_, width_, backward});
  }

  // The same for weights that are not in the cache. Those that follow them in memory are fetched
  // too.
  void MultiplyCold(const uint8_t* inputs, int frames, int32_t* sums) const {
    kernels_.product.multiply_cold({weights_, offsets_, inputs, sums, frames, depth_, width_});
  }

  // The weights that one output's bytes stand for.
  void WidenOutput(int output, std::span<float> weights) const;

  // Some outputs of a matrix of one part. `first` is a multiple of kBlock.
  PackedMatrix Outputs(int first, int count) const;

  ScaledSums Scaled(const int32_t* sums, ptrdiff_t frame, float input_scale) const {
    return {sums + frame * width_, row_scales_, input_scale};
  }

 private:
  const Kernels& kernels_;
  int cols_;
  int depth_;
  int width_;
  const float* col_scales_;
  const float* row_scales_;
  const int32_t* offsets_;  // They cancel kInputZero.
  const int8_t* weights_;
};

}  // namespace hearken::int8
