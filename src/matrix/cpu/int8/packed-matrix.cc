#include "matrix/cpu/int8/packed-matrix.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "matrix/cpu/memory.h"

namespace hearken::int8 {
namespace {

using cpu::RoundUp;

int DepthOf(const QuantizedMatrix& matrix) { return RoundUp(matrix.values.cols(), kRun); }

int WidthOf(const QuantizedMatrix& matrix, int parts) {
  return RoundUp(parts * RoundUp(matrix.values.rows() / parts, kPanel), kBlock);
}

}  // namespace

std::vector<float> PadParts(std::span<const float> values, int parts) {
  const size_t size = values.size() / parts;
  const size_t padded = RoundUp<size_t>(size, kPanel);
  std::vector<float> result(parts * padded);
  for (int part = 0; part < parts; ++part) {
    std::ranges::copy(values.subspan(part * size, size), &result[part * padded]);
  }
  return result;
}

size_t PackedMatrix::Size(const QuantizedMatrix& matrix, int parts) {
  return WidthOf(matrix, parts) * (2 + DepthOf(matrix) / sizeof(float));
}

PackedMatrix::PackedMatrix(const Kernels& kernels, const QuantizedMatrix& matrix, int parts,
                           float* memory)
    : kernels_(kernels),
      cols_(matrix.values.cols()),
      depth_(DepthOf(matrix)),
      width_(WidthOf(matrix, parts)),
      col_scales_(matrix.col_scales),
      row_scales_(memory),
      offsets_(reinterpret_cast<int32_t*>(memory + width_)),
      weights_(reinterpret_cast<int8_t*>(offsets_ + width_)) {
  col_scales_.resize(depth_);
  std::memset(memory, 0, sizeof(float) * Size(matrix, parts));
  const int part_size = matrix.values.rows() / parts;
  for (int row = 0; row < matrix.values.rows(); ++row) {
    const ptrdiff_t output = row / part_size * RoundUp(part_size, kPanel) + row % part_size;
    const std::span<const int8_t> values = matrix.values.Row(row);
    row_scales_[output] = matrix.row_scales[row];
    offsets_[output] = -kInputZero * std::accumulate(values.begin(), values.end(), 0);
    int8_t* lane = weights_ + (output - output % kPanel) * depth_ + output % kPanel * 4;
    int k = 0;
    for (; k + 4 <= cols_; k += 4) std::memcpy(lane + k * kPanel, &values[k], 4);
    if (k < cols_) std::memcpy(lane + k * kPanel, &values[k], cols_ - k);
  }
}

}  // namespace hearken::int8
