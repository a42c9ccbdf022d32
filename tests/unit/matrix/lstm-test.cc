#include <cmath>
#include <numeric>

#include "matrix/cpu/cpu-backend.h"
#include "matrix/device-buffer.h"
#include "matrix/open-backend.h"
#include "matrix/plain-ops.h"
#include "support/backends.h"
#include "support/test-support.h"

namespace hearken {
namespace {

// An LSTM with random weights and input, whose loss is a random weighting of its output.
struct LstmCase {
  LstmCase(LstmShape shape, std::vector<int> lengths, CellDropout dropout = CellDropout::kNone)
      : shape(shape),
        batch(std::move(lengths)),
        dropout(dropout),
        parameters(RandomMatrix(1, static_cast<int>(shape.parameter_count()), 1,
                                1.5F / std::sqrt(static_cast<float>(shape.inputs + shape.cells)))),
        input(RandomMatrix(batch.rows(), shape.inputs, 2)),
        output_grad(RandomMatrix(batch.rows(), shape.outputs(), 3)),
        mask(RandomMatrix(batch.rows(), shape.outputs(), 4)) {
    for (float& value : mask.values()) value = value < -0.6F ? 0 : 1.25F;
  }

  struct Result {
    Matrix output;
    Matrix input_grad;
    Matrix parameter_grad;
  };

  // The parameter gradient starts at `initial`.
  Result Run(Backend& backend, Pass pass, float initial = 0) const {
    DeviceBuffer weights(backend), packed(backend), in(backend), reserve(backend), masks(backend);
    DeviceBuffer out(backend), out_grad(backend), in_grad(backend), grad(backend);
    backend.PackLstm(shape, pass, weights.Assign(parameters),
                     packed.Resize(1, backend.PackedLstmSize(shape, pass)));
    backend.Fill(reserve.Resize(batch.rows(), backend.LstmReserveWidth(shape, pass)), NAN);
    const LstmArgs args{shape,
                        pass,
                        batch,
                        packed.view(),
                        in.Assign(input),
                        reserve.view(),
                        dropout,
                        masks.Assign(mask)};
    backend.Lstm(args, out.Resize(batch.rows(), shape.outputs()));
    if (pass == Pass::kTraining) {
      backend.Fill(grad.Resize(1, parameters.cols()), initial);
      backend.Fill(in_grad.Resize(batch.rows(), shape.inputs), NAN);
      backend.LstmGradient(args, {out_grad.Assign(output_grad), in_grad.view(), grad.view()});
    }
    return {Download(backend, out.view()), Download(backend, in_grad.view()),
            Download(backend, grad.view())};
  }

  std::vector<double> Plain(std::span<const double> weights, std::span<const double> in) const {
    return plain::Lstm(shape, batch, weights, in, dropout, mask);
  }

  // Compares a gradient with a central difference along a random direction within [begin, end).
  void CheckSlope(bool of_input, size_t begin, size_t end, const Matrix& gradient) const {
    constexpr double kStep = 1e-5;
    const Matrix direction = RandomMatrix(1, static_cast<int>(end - begin), begin);
    double numeric = 0;
    for (const double step : {kStep, -kStep}) {
      std::vector<double> weights = plain::Widen(parameters.values());
      std::vector<double> in = plain::Widen(input.values());
      for (size_t i = begin; i < end; ++i)
        (of_input ? in : weights)[i] += step * direction.data()[i - begin];
      const std::vector<double> out = Plain(weights, in);
      numeric += std::inner_product(out.begin(), out.end(), output_grad.data(), 0.0) / (2 * step);
    }
    const float* part = gradient.data() + begin;
    const double analytic = std::inner_product(part, part + (end - begin), direction.data(), 0.0);
    const double size = std::sqrt(std::inner_product(part, part + (end - begin), part, 0.0));
    EXPECT_NEAR(analytic, numeric, 2e-5 * size + 1e-6) << "values from " << begin;
  }

  void Check(Backend& backend) const {
    const std::vector<double> wide =
        Plain(plain::Widen(parameters.values()), plain::Widen(input.values()));
    const Matrix expected(batch.rows(), shape.outputs(), {wide.begin(), wide.end()});
    EXPECT_TRUE(MatricesNear(Run(backend, Pass::kInference).output, expected, 5e-6));
    const Result result = Run(backend, Pass::kTraining);
    EXPECT_TRUE(MatricesNear(result.output, expected, 5e-6));
    CheckSlope(true, 0, input.size(), result.input_grad);
    const size_t edges[] = {0, shape.recurrent_offset(), shape.bias_offset(),
                            shape.peephole_offset(), shape.direction_size()};
    for (size_t base = 0; base < parameters.size(); base += shape.direction_size()) {
      for (int i = 0; i < 4; ++i) {
        CheckSlope(false, base + edges[i], base + edges[i + 1], result.parameter_grad);
      }
    }
  }

  LstmShape shape;
  BatchLayout batch;
  CellDropout dropout;
  Matrix parameters;
  Matrix input;
  Matrix output_grad;
  Matrix mask;
};

using LstmOp = BackendTest;
RUN_ON_EVERY_BACKEND(LstmOp);

TEST_P(LstmOp, OneCellAndOneFrame) { LstmCase({1, 1, 2}, {1}).Check(backend()); }

TEST_P(LstmOp, OneDirection) { LstmCase({5, 7, 1}, {6, 3, 3}).Check(backend()); }

TEST_P(LstmOp, SizesThatFillNoVector) {
  LstmCase({19, 37, 2}, {7, 7, 6, 5, 5, 4, 3, 3, 2, 2, 1, 1, 1}).Check(backend());
}

TEST_P(LstmOp, SeveralPanelsAndPassesOfDepth) { LstmCase({650, 96, 2}, {3, 2}).Check(backend()); }

TEST_P(LstmOp, EesensUsualWidth) { LstmCase({2, 320, 2}, {3, 1}).Check(backend()); }

TEST_P(LstmOp, OneUtteranceAlone) {
  for (const int cells : {3, 16, 37}) LstmCase({4, cells, 2}, {6}).Check(backend());
}

TEST_P(LstmOp, MoreFramesThanOneBlock) {
  LstmCase({3, 5, 2}, {300, 290, 150, 100, 9, 8, 7, 1}).Check(backend());
}

TEST_P(LstmOp, UtterancesThatFillSeveralTilesAndEndApart) {
  std::vector<int> lengths(35);
  for (int i = 0; i < 35; ++i) lengths[i] = 4 - i / 11;
  LstmCase({2, 9, 2}, lengths).Check(backend());
}

TEST_P(LstmOp, CellDropout) {
  LstmCase({4, 18, 2}, {5, 4, 2}, CellDropout::kUpdate).Check(backend());
  LstmCase({4, 18, 2}, {5, 4, 2}, CellDropout::kState).Check(backend());
}

TEST_P(LstmOp, AddsToTheParameterGradient) {
  const LstmCase test({3, 4, 2}, {3, 2});
  Matrix expected = test.Run(backend(), Pass::kTraining).parameter_grad;
  for (float& value : expected.values()) value += 2;
  EXPECT_TRUE(MatricesNear(test.Run(backend(), Pass::kTraining, 2).parameter_grad, expected, 1e-6));
}

TEST_P(LstmOp, SaturatedGatesStayFinite) {
  LstmCase test({3, 4, 2}, {3, 2});
  for (float& value : test.input.values()) value *= 1e6F;
  const LstmCase::Result result = test.Run(backend(), Pass::kTraining);
  EXPECT_TRUE(AllFinite(result.output.values()));
  EXPECT_TRUE(AllFinite(result.parameter_grad.values()));
}

TEST_P(LstmOp, EmptyBatchChangesNothing) {
  const LstmCase::Result result = LstmCase({3, 4, 2}, {}).Run(backend(), Pass::kTraining, 2);
  for (const float value : result.parameter_grad.values()) ASSERT_EQ(value, 2);
}

TEST(LstmInInt16, StaysNearFp32) {
  const LstmCase test({19, 37, 2}, {7, 6, 3});
  const LstmCase::Result exact = test.Run(*OpenBackend({}), Pass::kTraining);
  const LstmCase::Result rough =
      test.Run(*OpenBackend({.precision = Precision::kInt16}), Pass::kTraining);
  EXPECT_TRUE(MatricesNear(rough.output, exact.output, 2e-4));
  EXPECT_TRUE(MatricesNear(rough.input_grad, exact.input_grad, 5e-4));
  EXPECT_TRUE(MatricesNear(rough.parameter_grad, exact.parameter_grad, 2e-3));
  EXPECT_EQ(rough.output != exact.output, CpuBackend::Offers(Precision::kInt16));
}

TEST(BatchLayout, PacksTimeMajorWithoutPadding) {
  const BatchLayout batch({3, 3, 1});
  EXPECT_EQ(batch.rows(), 7);
  EXPECT_EQ(batch.steps(), 3);
  EXPECT_EQ(batch.active(0), 3);
  EXPECT_EQ(batch.active(1), 2);
  EXPECT_EQ(batch.row(1, 2), 6);
}

TEST(BatchLayout, RefusesEmptyUtterancesAndOverflow) {
  EXPECT_TRUE(FailsWith([] { BatchLayout({2, 0}); }, {"utterance 1", "0 frames"}));
  EXPECT_TRUE(FailsWith([] { BatchLayout({2'000'000'000, 2'000'000'000}); }, {"4000000000"}));
}

}  // namespace
}  // namespace hearken
