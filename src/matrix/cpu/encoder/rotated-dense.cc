#include "matrix/cpu/encoder/rotated-dense.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace hearken::cpu {
namespace {

int DepthOf(int inputs) { return RoundUp(inputs, kLeastRotation); }

int RotationOf(int depth) {
  constexpr int kLargestRotation = 256;
  return std::min(depth & -depth, kLargestRotation);
}

// Each column's size moves to its input, as large weights tend to meet small inputs.
std::vector<float> ChooseInputScales(ConstMatrixView weights) {
  constexpr double kSmallest = 1e-4;
  std::vector<double> squares(weights.cols());
  for (int row = 0; row < weights.rows(); ++row) {
    const std::span<const float> values = weights.Row(row);
    for (size_t col = 0; col < values.size(); ++col)
      squares[col] += static_cast<double>(values[col]) * values[col];
  }
  const double largest = std::ranges::max(squares);
  std::vector<float> scales(DepthOf(weights.cols()), 1);
  for (int col = 0; col < weights.cols(); ++col) {
    const double share = largest > 0 ? std::max(squares[col] / largest, kSmallest * kSmallest) : 1;
    scales[col] = static_cast<float>(std::sqrt(share));
    if (DropoutDraw(1, col) % 2 == 1) scales[col] = -scales[col];
  }
  return scales;
}

}  // namespace

size_t RotatedDenseSize(const LinearShape& shape) {
  const int depth = DepthOf(shape.inputs);
  return depth + RoundUp(shape.outputs, int8::kPanel) +
         int8::PackedMatrix::Size(shape.outputs, depth, 1);
}

void PackRotatedDense(ConstMatrixView affine, float* packed) {
  const ConstMatrixView weights = affine.Cols(0, affine.cols() - 1);
  std::vector<float> scales = ChooseInputScales(weights);
  const int depth = DepthOf(weights.cols());
  std::ranges::copy(scales, packed);
  for (float& scale : scales) scale = 1 / (scale * RotationOf(depth));
  // The inputs' padding is zero, so the weights' may be anything. Zeros there would make the last
  // block's columns look small, and Quantize would shrink its inputs out of range.
  for (int col = weights.cols(); col < depth; ++col)
    scales[col] = std::abs(scales[col - weights.cols()]);
  std::vector<float> padded(depth);
  const FrameKernel kernel = GetFrameKernel();
  Matrix rotated(weights.rows(), depth);
  std::vector<float> biases(weights.rows());
  for (int row = 0; row < weights.rows(); ++row) {
    std::ranges::copy(weights.Row(row), padded.begin());
    for (int col = weights.cols(); col < depth; ++col) padded[col] = padded[col - weights.cols()];
    kernel.rotate(padded, scales.data(), RotationOf(depth), rotated.Row(row));
    biases[row] = affine(row, weights.cols());
  }
  int8::PackedMatrix::Pack(int8::Quantize(rotated).View(), 1,
                           int8::PadParts(biases, 1, packed + depth));
}

// The Hadamard matrix is its own transpose, so a row's product with a rotated frame is the rotated
// row's product with the frame.
Matrix UnpackRotatedDense(const LinearShape& shape, const float* packed) {
  const int depth = DepthOf(shape.inputs);
  const float* const biases = packed + depth;
  const int8::Kernels kernels;
  const int8::PackedMatrix matrix(kernels, shape.outputs, depth, 1,
                                  biases + RoundUp(shape.outputs, int8::kPanel));
  const FrameKernel kernel = GetFrameKernel();
  const std::vector<float> ones(depth, 1);
  std::vector<float> stored(depth);
  std::vector<float> rotated(depth);
  Matrix affine(shape.outputs, shape.inputs + 1);
  for (int row = 0; row < shape.outputs; ++row) {
    matrix.WidenOutput(row, stored);
    kernel.rotate(stored, ones.data(), RotationOf(depth), rotated);
    for (int col = 0; col < shape.inputs; ++col) affine(row, col) = rotated[col] * packed[col];
    affine(row, shape.inputs) = biases[row];
  }
  return affine;
}

void RotatedDense(const FrameKernel& frames, const int8::Kernels& kernels, Workers& workers,
                  const DenseArgs& args) {
  constexpr int kMostRows = 192;
  constexpr int kMostBytes = 384 << 10;  // Of their inputs, which should stay in the level 2 cache.
  constexpr int kRowUnit = 12;           // Whole tiles of every kernel.
  constexpr int kBlockCols = 2 * int8::kBlock;
  const ConstMatrixView input = OnHost(args.input);
  const MatrixView output = OnHost(args.output);
  const int depth = DepthOf(input.cols());
  const float* const biases = args.packed.data() + depth;
  const int8::PackedMatrix matrix(kernels, output.cols(), depth, 1,
                                  biases + RoundUp(output.cols(), int8::kPanel));
  // Few rows are shared out by columns, so that no weight comes from memory twice.
  int row_parts = DivideUp(
      input.rows(), std::clamp(kMostBytes / depth / kRowUnit * kRowUnit, 4 * kRowUnit, kMostRows));
  if (row_parts >= workers.size()) row_parts = RoundUp(row_parts, workers.size());
  const int col_parts =
      std::min(DivideUp(workers.size(), row_parts), DivideUp(output.cols(), kBlockCols));
  workers.ForEach(row_parts * col_parts, [&](int task, Scratch& scratch) {
    const Range rows = Part(input.rows(), row_parts, task / col_parts, kRowUnit);
    const Range cols = Part(output.cols(), col_parts, task % col_parts, kBlockCols);
    if (rows.size() == 0) return;
    const size_t count = rows.size();
    float* const rotated = scratch.Get(depth + count * (kBlockCols + depth / sizeof(float)));
    auto* const sums = reinterpret_cast<int32_t*>(rotated + depth);
    auto* const bytes = reinterpret_cast<uint8_t*>(sums + count * kBlockCols);
    float steps[kMostRows];
    for (int i = 0; i < rows.size(); ++i) {
      frames.rotate(input.Row(rows.begin + i), args.packed.data(), RotationOf(depth),
                    {rotated, static_cast<size_t>(depth)});
      steps[i] = matrix.QuantizeInput(rotated, bytes + ptrdiff_t{i} * depth);
    }
    for (int col = cols.begin; col < cols.end; col += kBlockCols) {
      const int size = std::min(kBlockCols, cols.end - col);
      const int8::PackedMatrix block = matrix.Outputs(col, size);
      block.MultiplyCold(bytes, rows.size(), sums);
      for (int i = 0; i < rows.size(); ++i) {
        const float* const later = &output(std::min(rows.begin + i + 4, rows.end - 1), col);
        for (int line = 0; line < size; line += kLineFloats) __builtin_prefetch(later + line, 1);
        const std::span<float> values = output.Row(rows.begin + i).subspan(col, size);
        kernels.scale.dequantize(block.Scaled(sums, i, steps[i]), biases + col, size,
                                 values.data());
        frames.apply(args.nonlinearity, values);
      }
    }
  });
}

}  // namespace hearken::cpu
