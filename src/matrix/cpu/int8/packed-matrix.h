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

// Cuts `values` into `parts` equal arrays, and pads each with zeros to a multiple of kPanel.
std::vector<float> PadParts(std::span<const float> values, int parts);

// A quantised matrix as the kernels read it. Its rows are `parts` equal groups, such as an LSTM's
// gates, whose outputs are padded as by PadParts.
class PackedMatrix {
 public:
  // In floats, as are all sizes of memory here; a whole number of cache lines.
  static size_t Size(const QuantizedMatrix& matrix, int parts);

  // `memory` has that size, and must outlive the object.
  PackedMatrix(const Kernels& kernels, const QuantizedMatrix& matrix, int parts, float* memory);

  int depth() const { return depth_; }  // Bytes in a frame of inputs.
  int width() const { return width_; }  // Sums in a frame of outputs.

  // Makes a frame of inputs, and returns its scale.
  float QuantizeInput(const float* values, uint8_t* inputs) const {
    return kernels_.scale.quantize(values, col_scales_.data(), cols_, inputs);
  }

  void Multiply(const uint8_t* inputs, int frames, int32_t* sums, bool backward = false) const {
    kernels_.product.multiply({weights_, offsets_, inputs, sums, frames, depth_, width_, backward});
  }

  ScaledSums Scaled(const int32_t* sums, ptrdiff_t frame, float input_scale) const {
    return {sums + frame * width_, row_scales_, input_scale};
  }

 private:
  Kernels kernels_;
  int cols_;
  int depth_;
  int width_;
  std::vector<float> col_scales_;
  float* row_scales_;
  int32_t* offsets_;  // They cancel kInputZero.
  int8_t* weights_;
};

}  // namespace hearken::int8
