#pragma once
#include <cstdint>
#include <vector>

#include "matrix/tensor.h"

namespace hearken::int8 {

// Each frame's inputs are scaled to whole numbers within kInputPeak of 0, and stored with
// kInputZero added. The bytes then mean the same whether they are read with a sign or without.
inline constexpr int kInputPeak = 63;
inline constexpr int kInputZero = 64;

// A row's weights go in runs. Each run is two groups, which take two weights each in turn. A
// group's positive weights sum to at most kGroupLimit, and so do its negative ones, so its products
// with any inputs can be added in 16 bits. That makes AVX2 half as fast again.
inline constexpr int kRun = 32;
inline constexpr int kGroupLimit = INT16_MAX / (kInputZero + kInputPeak);

// So that a whole row's sum fits in 32 bits.
inline constexpr int kMostInputs = 1 << 19;

// Stands for the weights row_scales[r] * values(r, c) * col_scales[c].
struct QuantizedMatrix {
  std::vector<float> row_scales;
  std::vector<float> col_scales;
  BasicMatrix<int8_t> values;

  WeightMatrix View() const { return {Tensor::Of(values.View()), row_scales, col_scales}; }
};

// Throws unless the scales are finite and the values keep to the limits above.
void CheckQuantized(const WeightMatrix& matrix);

// The weights must be finite.
QuantizedMatrix Quantize(ConstMatrixView weights);

}  // namespace hearken::int8
