#include <cmath>
#include <cstdint>
#include <vector>

#include "base/random.h"
#include "matrix/cpu/cpu-backend.h"
#include "matrix/cpu/int8/packed-matrix.h"
#include "matrix/cpu/memory.h"
#include "matrix/packed-weights.h"
#include "matrix/plain-ops.h"
#include "support/test-support.h"

namespace hearken::int8 {
namespace {

// Inputs are at their limits if `extreme`.
void ExpectExactSums(const QuantizedMatrix& matrix, int frames, bool extreme) {
  const BasicMatrix<int8_t>& weights = matrix.values;
  Random random(frames);
  BasicMatrix<uint8_t> inputs(frames, cpu::RoundUp(weights.cols(), kRun));
  for (int frame = 0; frame < frames; ++frame) {
    for (int k = 0; k < inputs.cols(); ++k) {
      const bool high = k < weights.cols() && (weights(frame, k) > 0) == (frame % 2 == 0);
      inputs(frame, k) = extreme ? kInputZero + (high ? kInputPeak : -kInputPeak)
                                 : 1 + random.Below(kInputZero + kInputPeak);
    }
  }
  BasicMatrix<int32_t> expected(frames, cpu::RoundUp(weights.rows(), kBlock));
  for (int frame = 0; frame < frames; ++frame) {
    for (int row = 0; row < weights.rows(); ++row) {
      for (int k = 0; k < weights.cols(); ++k) {
        expected(frame, row) += (inputs(frame, k) - kInputZero) * weights(row, k);
      }
    }
  }
  for (const ProductKernel& kernel : AvailableProductKernels()) {
    std::vector<float> memory(PackedMatrix::Size(weights.rows(), weights.cols(), 1));
    PackedMatrix::Pack(matrix.View(), 1, memory.data());
    const Kernels kernels{.product = kernel};
    const PackedMatrix packed(kernels, weights.rows(), weights.cols(), 1, memory.data());
    for (const bool backward : {false, true}) {
      BasicMatrix<int32_t> sums(frames, packed.width());
      packed.Multiply(inputs.data(), frames, sums.data(), backward);
      EXPECT_TRUE(sums == expected)
          << kernel.name << ": " << frames << " frames of " << weights.cols();
    }
  }
}

TEST(Int8Product, EveryKernelGivesThePlainLoopsSums) {
  for (const ProductKernel& kernel : AvailableProductKernels()) {
    fmt::print("kernel {}\n", kernel.name);
  }
  for (const int cols : {1, 32, 101}) {
    const QuantizedMatrix matrix = Quantize(RandomMatrix(70, cols, cols));
    for (const int frames : {1, 2, 3, 4, 5, 6, 7, 14}) ExpectExactSums(matrix, frames, false);
  }
}

TEST(Int8Product, NothingOverflowsAtTheLimits) {
  // Rows of one sign, rows whose groups have a sign each, and rows with all their weight in a pair.
  Matrix weights(24, 96);
  for (int row = 0; row < weights.rows(); ++row) {
    for (int col = 0; col < weights.cols(); ++col) {
      const int patterns[] = {1, col % 4 < 2 ? 1 : -1, (col + row / 6 * 2) % 8 < 2 ? 1 : 0};
      weights(row, col) = patterns[row / 2 % 3] * (row % 4 < 2 ? 1 : -1);
    }
  }
  QuantizedMatrix matrix = Quantize(weights);
  ExpectExactSums(matrix, 24, true);
  matrix.values = {24, 96};
  for (int row = 0; row < 24; ++row) {
    const int sign = row % 4 < 2 ? 1 : -1;
    for (const int col : {0, 1, 34, 35}) matrix.values(row, col) = sign * INT8_MAX;
    for (const int col : {29, 62}) matrix.values(row, col) = sign * (kGroupLimit - 2 * INT8_MAX);
  }
  CheckQuantized(matrix.View());
  ExpectExactSums(matrix, 24, true);
  ++matrix.values(5, 28);
  EXPECT_TRUE(FailsWith([&] { CheckQuantized(matrix.View()); }, {"row 5", "more than 258"}));
}

TEST(Int8Weights, StayCloseWhateverTheSizesOfRowsAndColumns) {
  for (const float range : {1e-30F, 1.0F, 1e30F}) {
    Matrix weights = RandomMatrix(200, 90, 1, range);
    const auto size = [](int row, int col) { return row % 5 * (col % 3 == 0 ? 100.0 : col % 2); };
    for (int row = 0; row < 200; ++row) {
      for (int col = 0; col < 90; ++col) weights(row, col) *= size(row, col);
    }
    const QuantizedMatrix matrix = Quantize(weights);
    CheckQuantized(matrix.View());
    const Matrix restored = matrix.View().ToFloats();
    for (int row = 0; row < 200; ++row) {
      for (int col = 0; col < 90; ++col) {
        ASSERT_NEAR(restored(row, col), weights(row, col), 0.03 * range * size(row, col));
      }
    }
  }
}

TEST(Int8Gates, AreCloseToTheExactFunctionsAndNeverGrowACell) {
  constexpr int kCells = 512;
  ForEachSimdTarget([&] {
    const Matrix z = RandomMatrix(4, kCells, 1, 14);
    const Matrix peepholes = RandomMatrix(3, kCells, 2);
    const Matrix before = RandomMatrix(1, kCells, 3);
    const std::vector<int32_t> sums(4 * kCells);
    const ScaledSums none{sums.data(), z.data(), 0};
    Matrix state = before;
    Matrix hidden(1, kCells);
    const auto step = [&](const Matrix& biases) {
      GetScaleKernel().step_cells(
          {kCells, none, none, biases.data(), peepholes.data(), state.data(), hidden.data()});
    };
    step(z);
    for (int n = 0; n < kCells; ++n) {
      const auto gate = [&](int index, double cell) {
        return 1 / (1 + std::exp(-z(index, n) - peepholes(index - 1, n) * cell));
      };
      const double previous = before(0, n);
      const double cell = gate(2, previous) * previous + gate(1, previous) * std::tanh(z(0, n));
      ASSERT_NEAR(state(0, n), cell, 2e-4);
      ASSERT_NEAR(hidden(0, n), gate(3, cell) * std::tanh(cell), 3e-4);
    }
    Matrix remembering(4, kCells);
    for (int n = 0; n < kCells; ++n) remembering(2, n) = 9 + n / 100.0F;
    state = before;
    step(remembering);
    for (int n = 0; n < kCells; ++n) ASSERT_LE(std::abs(state(0, n)), std::abs(before(0, n)));
  });
}

TEST(Int8Lstm, FollowsThePlainDefinition) {
  // The longer batch spans several chunks, and the wider one several products a step.
  for (const BatchLayout& batch :
       {BatchLayout({3}), BatchLayout({300, 170, 9}), BatchLayout(std::vector<int>(29, 2))}) {
    const LstmShape shape{7, batch.size() == 1 ? 37 : 5, 2};
    const int gates = 4 * shape.cells;
    const Matrix parameters = RandomMatrix(2, static_cast<int>(shape.direction_size()), 1, 0.4F);
    std::vector<LstmWeights> weights;
    for (int direction = 0; direction < 2; ++direction) {
      const float* own = &parameters(direction, 0);
      const auto peephole = [&](int n) {
        return std::span(own + shape.peephole_offset() + n * shape.cells, shape.cells);
      };
      weights.push_back({{Tensor::Of<float>({own, gates, shape.inputs})},
                         {Tensor::Of<float>({own + shape.recurrent_offset(), gates, shape.cells})},
                         std::span(own + shape.bias_offset(), gates),
                         {peephole(0), peephole(1), peephole(2)}});
    }
    const Matrix input = RandomMatrix(batch.rows(), shape.inputs, 2);
    const std::vector<double> exact =
        plain::Lstm(shape, batch, plain::Widen(parameters.values()), plain::Widen(input.values()),
                    CellDropout::kNone, {});
    const Matrix expected(batch.rows(), shape.outputs(), {exact.begin(), exact.end()});
    ForEachSimdTarget([&] {
      CpuBackend backend(1, Precision::kInt8);
      DeviceBuffer x(backend), reserve(backend), y(backend);
      PackedLstm(backend, weights)
          .Run(backend, batch, x.Assign(input), reserve, y.Resize(batch.rows(), shape.outputs()));
      EXPECT_TRUE(MatricesNear(Download(backend, y.view()), expected, 0.01));
    });
  }
}

}  // namespace
}  // namespace hearken::int8
