#include "matrix/cpu/int8/packed-matrix.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "matrix/cpu/memory.h"

namespace hearken::int8 {
namespace {

using cpu::RoundUp;

int DepthOf(int cols) { return RoundUp(cols, kRun); }
int WidthOf(int rows, int parts) { return RoundUp(parts * RoundUp(rows / parts, kPanel), kBlock); }

}  // namespace

float* PadParts(std::span<const float> values, int parts, float* target) {
  const size_t size = values.size() / parts;
  const size_t padded = RoundUp<size_t>(size, kPanel);
  for (int part = 0; part < parts; ++part, target += padded) {
    std::fill(std::ranges::copy(values.subspan(part * size, size), target).out, target + padded,
              0.0F);
  }
  return target;
}

size_t PackedMatrix::Size(int rows, int cols, int parts) {
  return DepthOf(cols) + WidthOf(rows, parts) * (2 + DepthOf(cols) / sizeof(float));
}

PackedMatrix::PackedMatrix(const Kernels& kernels, int rows, int cols, int parts,
                           const float* memory)
    : kernels_(kernels),
      cols_(cols),
      depth_(DepthOf(cols)),
      width_(WidthOf(rows, parts)),
      col_scales_(memory),
      row_scales_(col_scales_ + depth_),
      offsets_(reinterpret_cast<const int32_t*>(row_scales_ + width_)),
      weights_(reinterpret_cast<const int8_t*>(offsets_ + width_)) {}

PackedMatrix PackedMatrix::Outputs(int first, int count) const {
  PackedMatrix part = *this;
  part.width_ = RoundUp(count, kBlock);
  part.row_scales_ += first;
  part.offsets_ += first;
  part.weights_ += ptrdiff_t{first} * depth_;
  return part;
}

void PackedMatrix::WidenOutput(int output, std::span<float> weights) const {
  const int8_t* lane =
      weights_ + ptrdiff_t{output - output % kPanel} * depth_ + output % kPanel * 4;
  for (int k = 0; k < cols_; ++k) {
    const int8_t value = lane[(k - k % 4) * kPanel + k % 4];
    weights[k] = row_scales_[output] * static_cast<float>(value) * col_scales_[k];
  }
}

void PackedMatrix::Pack(const WeightMatrix& matrix, int parts, float* memory) {
  const BasicView<const int8_t> source = matrix.values.As<int8_t>();
  const int cols = source.cols();
  const int depth = DepthOf(cols);
  const int width = WidthOf(source.rows(), parts);
  float* const row_scales = memory + depth;
  auto* const offsets = reinterpret_cast<int32_t*>(row_scales + width);
  auto* const weights = reinterpret_cast<int8_t*>(offsets + width);
  std::memset(memory, 0, sizeof(float) * Size(source.rows(), cols, parts));
  std::ranges::copy(matrix.col_scales, memory);
  const int part_size = source.rows() / parts;
  for (int row = 0; row < source.rows(); ++row) {
    const ptrdiff_t output = row / part_size * RoundUp(part_size, kPanel) + row % part_size;
    const std::span<const int8_t> values = source.Row(row);
    row_scales[output] = matrix.row_scales[row];
    offsets[output] = -kInputZero * std::accumulate(values.begin(), values.end(), 0);
    int8_t* lane = weights + (output - output % kPanel) * depth + output % kPanel * 4;
    int k = 0;
    for (; k + 4 <= cols; k += 4) std::memcpy(lane + k * kPanel, &values[k], 4);
    if (k < cols) std::memcpy(lane + k * kPanel, &values[k], cols - k);
  }
}

}  // namespace hearken::int8
