#include <cmath>
#include <numeric>

#include "matrix/device-buffer.h"
#include "matrix/packed-weights.h"
#include "matrix/quantized-matrix.h"
#include "support/backends.h"
#include "support/test-support.h"

namespace hearken {
namespace {

using Ops = BackendTest;
RUN_ON_EVERY_BACKEND(Ops);

TEST_P(Ops, CopiesWindowsAndEmptyMatrices) {
  const Matrix source = RandomMatrix(5, 9, 1);
  DeviceBuffer buffer(backend());
  const DeviceView all = buffer.Assign(source);
  backend().Fill(all.Rows(1, 2).Cols(3, 2), 7);
  Matrix expected = source;
  expected(1, 3) = expected(1, 4) = expected(2, 3) = expected(2, 4) = 7;
  EXPECT_EQ(Download(backend(), all), expected);
  EXPECT_EQ(Download(backend(), all.Cols(2, 4)), Matrix(expected.View().Cols(2, 4)));
  EXPECT_EQ(Download(backend(), DeviceBuffer(backend()).Zeros(0, 3)), Matrix(0, 3));
}

TEST_P(Ops, UploadsWindowsOfAnySize) {
  for (const auto& [rows, cols] : {std::pair(3, 4), std::pair(300, 1001), std::pair(2, 270000)}) {
    const Matrix source = RandomMatrix(rows, cols + 2, 1);
    const ConstMatrixView window = source.View().Cols(1, cols);
    DeviceBuffer in_order(backend()), ahead(backend());
    backend().Upload(window, in_order.Resize(rows, cols + 1).Cols(1, cols));
    backend().UploadAhead(window, ahead.Resize(rows, cols));
    backend().Synchronize();
    EXPECT_EQ(Download(backend(), in_order.view().Cols(1, cols)), Matrix(window));
    EXPECT_EQ(Download(backend(), ahead.view()), Matrix(window));
  }
}

TEST_P(Ops, LinearAndItsGradients) {
  constexpr int kRows = 270;
  constexpr int kInputs = 131;
  constexpr int kOutputs = 7;
  const Matrix parameters = RandomMatrix(1, (kInputs + 1) * kOutputs, 1);
  const Matrix input = RandomMatrix(kRows, kInputs, 2);
  const Matrix output_grad = RandomMatrix(kRows, kOutputs, 3);
  Matrix output(kRows, kOutputs);
  Matrix input_grad(kRows, kInputs);
  Matrix gradient = RandomMatrix(1, parameters.cols(), 4);

  DeviceBuffer w(backend()), x(backend()), y(backend()), dy(backend()), dx(backend()),
      dw(backend());
  const LinearShape shape{kInputs, kOutputs};
  DeviceBuffer packed(backend());
  backend().PackLinear(shape, w.Assign(parameters),
                       packed.Resize(1, backend().PackedLinearSize(shape)));
  backend().Linear({shape, packed.view(), x.Assign(input), y.Resize(kRows, kOutputs)});
  backend().LinearGradient(
      {w.view(), x.view(), dy.Assign(output_grad), dx.Resize(kRows, kInputs), dw.Assign(gradient)});

  for (int row = 0; row < kRows; ++row) {
    for (int out = 0; out < kOutputs; ++out) {
      output(row, out) = parameters(0, kInputs * kOutputs + out);
      gradient(0, kInputs * kOutputs + out) += output_grad(row, out);
      for (int in = 0; in < kInputs; ++in) {
        output(row, out) += parameters(0, out * kInputs + in) * input(row, in);
        input_grad(row, in) += parameters(0, out * kInputs + in) * output_grad(row, out);
        gradient(0, out * kInputs + in) += output_grad(row, out) * input(row, in);
      }
    }
  }
  EXPECT_TRUE(MatricesNear(Download(backend(), y.view()), output, 2e-5));
  EXPECT_TRUE(MatricesNear(Download(backend(), dx.view()), input_grad, 2e-5));
  EXPECT_TRUE(MatricesNear(Download(backend(), dw.view()), gradient, 2e-5));
}

TEST_P(Ops, PackedLayersTakeStridedAndQuantizedWeights) {
  const Matrix wide = RandomMatrix(21, 40, 1);
  const int8::QuantizedMatrix rounded = int8::Quantize(wide.View().Cols(2, 35));
  const Matrix bias = RandomMatrix(1, 21, 2);
  const Matrix input = RandomMatrix(5, 35, 3);
  for (const WeightMatrix& matrix :
       {WeightMatrix{Tensor::Of(wide.View().Cols(2, 35))}, rounded.View()}) {
    const Matrix floats = matrix.ToFloats();
    Matrix expected(5, 21);
    for (int row = 0; row < 5; ++row) {
      for (int out = 0; out < 21; ++out) {
        expected(row, out) = std::inner_product(input.Row(row).begin(), input.Row(row).end(),
                                                floats.Row(out).begin(), bias(0, out));
      }
    }
    DeviceBuffer x(backend()), y(backend());
    const PackedLinear layer(backend(), {matrix, bias.values()}, Precision::kFp32);
    layer.Run(backend(), x.Assign(input), y.Resize(5, 21));
    EXPECT_TRUE(MatricesNear(Download(backend(), y.view()), expected, 1e-5));
  }
}

double Activate(Activation activation, std::span<const float> row, double x) {
  if (activation == Activation::kSigmoid) return 1 / (1 + std::exp(-x));
  if (activation == Activation::kTanh) return std::tanh(x);
  double sum = 0;
  for (const double other : row) sum += std::exp(other);
  return activation == Activation::kSoftmax ? std::exp(x) / sum : x - std::log(sum);
}

TEST_P(Ops, Activations) {
  for (const Activation activation :
       {Activation::kSigmoid, Activation::kTanh, Activation::kSoftmax, Activation::kLogSoftmax}) {
    for (const int cols : {1, 16, 37, 300}) {
      Matrix input = RandomMatrix(3, cols, cols, 6);
      input(1, 0) = 300;
      input(2, cols - 1) = -300;
      Matrix expected = input;
      for (int row = 0; row < 3; ++row) {
        for (float& x : expected.Row(row)) x = Activate(activation, input.Row(row), x);
      }
      DeviceBuffer values(backend());
      values.Assign(input);
      backend().Activate(activation, values.view(), values.view());
      EXPECT_TRUE(MatricesNear(Download(backend(), values.view()), expected, 1e-6));
    }
  }
}

TEST_P(Ops, ActivationGradients) {
  for (const Activation activation : {Activation::kSigmoid, Activation::kTanh}) {
    const Matrix input = RandomMatrix(2, 21, 1, 3);
    Matrix expected = RandomMatrix(2, 21, 2);
    DeviceBuffer x(backend()), y(backend()), grad(backend());
    backend().Activate(activation, x.Assign(input), y.Resize(2, 21));
    backend().ActivationGradient(activation, y.view(), grad.Assign(expected));
    for (size_t i = 0; i < input.size(); ++i) {
      const double at = input.data()[i];
      expected.data()[i] *=
          (Activate(activation, {}, at + 1e-5) - Activate(activation, {}, at - 1e-5)) / 2e-5;
    }
    EXPECT_TRUE(MatricesNear(Download(backend(), grad.view()), expected, 1e-6));
  }
}

TEST_P(Ops, DropoutFollowsItsDefinition) {
  constexpr int kCols = 4001;
  const std::vector<uint32_t> seeds{1, 0, 2, 1};
  DeviceBuffer values(backend());
  backend().Fill(values.Resize(4, kCols), 3);
  backend().Dropout({seeds, 0.25F, values.view()});
  const Matrix result = Download(backend(), values.view());
  int dropped = 0;
  int both = 0;
  for (int col = 0; col < kCols; ++col) {
    ASSERT_FLOAT_EQ(result(0, col), DropoutDraw(1, col) < (1 << 22) ? 0 : 4);
    ASSERT_EQ(result(1, col), 3);
    ASSERT_EQ(result(3, col), result(0, col));
    dropped += result(0, col) == 0;
    both += result(0, col) == 0 && result(2, col) == 0;
  }
  EXPECT_NEAR(dropped, kCols / 4.0, 100);
  EXPECT_NEAR(both, kCols / 16.0, 60);
}

TEST_P(Ops, ArgmaxTakesTheFirstOfEquals) {
  Matrix values(4, 301);
  std::ranges::fill(values.values(), -5.0F);
  values(1, 300) = values(2, 17) = values(2, 290) = values(3, 3) = -1;
  DeviceBuffer buffer(backend());
  EXPECT_EQ(backend().Argmax(buffer.Assign(values)), (std::vector<int32_t>{0, 300, 17, 3}));
}

TEST_P(Ops, DropoutAndArgmaxOfALongBatch) {
  constexpr int kRows = 16400;
  std::vector<uint32_t> seeds(kRows);
  std::iota(seeds.begin(), seeds.end(), 1);
  DeviceBuffer values(backend());
  backend().Fill(values.Resize(kRows, 2), -1);
  backend().Dropout({seeds, 0.5F, values.view()});
  const std::vector<int32_t> best = backend().Argmax(values.view());
  for (int row = 0; row < kRows; ++row) {
    const auto dropped = [&](int col) { return DropoutDraw(seeds[row], col) < (1 << 23); };
    ASSERT_EQ(best[row], !dropped(0) && dropped(1)) << row;
  }
}

TEST_P(Ops, SumOfSquares) {
  Matrix values = RandomMatrix(1, 70001, 1);
  double expected = 0;
  for (const double value : values.values()) expected += value * value;
  DeviceBuffer buffer(backend());
  EXPECT_NEAR(backend().SumOfSquares(buffer.Assign(values)), expected, 1e-5 * expected);
  values(0, 70000) = NAN;
  EXPECT_TRUE(std::isnan(backend().SumOfSquares(buffer.Assign(values))));
}

TEST_P(Ops, UpdateRules) {
  constexpr int kSize = 33003;
  for (const UpdateRule rule :
       {UpdateRule::kSgd, UpdateRule::kAdagrad, UpdateRule::kRmsProp, UpdateRule::kAdamW}) {
    const bool adam = rule == UpdateRule::kAdamW;
    const UpdateSettings settings{rule,  0.1F, 0.9F,  0.5F, adam ? 0 : 0.8F,
                                  0.95F, 0.1F, 1e-3F, 0.99F};
    Matrix w = RandomMatrix(1, kSize, 1);
    Matrix v = RandomMatrix(1, kSize, 2);
    Matrix a = RandomMatrix(1, kSize, 3);
    const Matrix g = RandomMatrix(1, kSize, 4);
    for (float& value : a.values()) value = std::abs(value);
    DeviceBuffer weights(backend()), gradient(backend()), velocity(backend()), squares(backend());
    backend().Update(
        {settings, weights.Assign(w), gradient.Assign(g), velocity.Assign(v), squares.Assign(a)});
    for (int i = 0; i < kSize; ++i) {
      const double scaled = 0.5 * g(0, i);
      v(0, i) = adam ? 0.9 * v(0, i) + 0.1 * scaled : std::clamp(0.9 * v(0, i) + scaled, -0.8, 0.8);
      double step = v(0, i);
      if (rule != UpdateRule::kSgd) {
        a(0, i) = 0.95 * a(0, i) + 0.1 * std::pow(adam ? scaled : step, 2);
        step /= adam ? std::sqrt(a(0, i)) + 1e-3 : std::sqrt(a(0, i) + 1e-3);
      }
      w(0, i) = 0.99 * w(0, i) - 0.1 * step;
    }
    EXPECT_TRUE(MatricesNear(Download(backend(), weights.view()), w, 2e-6));
    EXPECT_TRUE(MatricesNear(Download(backend(), velocity.view()), v, 1e-6));
    EXPECT_TRUE(MatricesNear(Download(backend(), squares.view()), a, 1e-6));
    EXPECT_EQ(Download(backend(), gradient.view()), Matrix(1, kSize));
  }
}

// The Newton-Schulz steps, by plain loops.
DoubleMatrix Orthogonalized(DoubleMatrix x) {
  const double norm = std::sqrt(std::inner_product(x.data(), x.data() + x.size(), x.data(), 0.0));
  for (double& value : x.values()) value /= norm;
  for (int step = 0; step < 4; ++step) {
    const auto times_gram = [&](const DoubleMatrix& right) {
      DoubleMatrix product(x.rows(), x.cols());
      for (int i = 0; i < x.rows(); ++i) {
        for (int j = 0; j < x.rows(); ++j) {
          const double gram = std::inner_product(x.Row(i).begin(), x.Row(i).end(), &x(j, 0), 0.0);
          for (int k = 0; k < x.cols(); ++k) product(i, k) += gram * right(j, k);
        }
      }
      return product;
    };
    const DoubleMatrix cubic = times_gram(x);
    const DoubleMatrix quintic = times_gram(cubic);
    for (size_t i = 0; i < x.size(); ++i)
      x.data()[i] = 3.4445 * x.data()[i] - 4.775 * cubic.data()[i] + 2.0315 * quintic.data()[i];
  }
  return x;
}

TEST_P(Ops, MuonOrthogonalisesEachGateAndLeavesTheBiases) {
  for (const LstmShape shape : {LstmShape{37, 35, 2}, LstmShape{2, 5, 1}}) {
    const auto size = static_cast<int>(shape.parameter_count());
    Matrix w = RandomMatrix(1, size, 1);
    Matrix g = RandomMatrix(1, size, 2);
    Matrix v = RandomMatrix(1, size, 3);
    DeviceBuffer weights(backend()), gradient(backend()), velocity(backend()), workspace(backend());
    backend().MuonUpdate(
        {{0.1F, 0.9F, 0.5F, 0.99F},
         shape,
         weights.Assign(w),
         gradient.Assign(g),
         velocity.Assign(v),
         workspace.Resize(MuonArgs::WorkspaceRows(shape), MuonArgs::WorkspaceCols(shape))});
    for (int gate = 0; gate < 4 * shape.directions; ++gate) {
      DoubleMatrix x(shape.cells, shape.inputs + shape.cells);
      std::vector<int> places;
      for (int row = 0; row < x.rows(); ++row) {
        const size_t start = gate / 4 * shape.direction_size();
        const int cell = gate % 4 * shape.cells + row;
        for (int i = 0; i < shape.inputs; ++i) places.push_back(start + cell * shape.inputs + i);
        for (int i = 0; i < shape.cells; ++i)
          places.push_back(start + shape.recurrent_offset() + cell * shape.cells + i);
      }
      for (size_t i = 0; i < places.size(); ++i) {
        const float scaled = 0.5F * std::exchange(g(0, places[i]), 0.0F);
        v(0, places[i]) = 0.9F * v(0, places[i]) + scaled;
        x.data()[i] = scaled + 0.9 * v(0, places[i]);
      }
      x = Orthogonalized(x);
      for (size_t i = 0; i < places.size(); ++i)
        w(0, places[i]) = 0.99 * w(0, places[i]) - 0.1 * x.data()[i];
      EXPECT_NEAR(std::inner_product(x.data(), x.data() + x.size(), x.data(), 0.0) / x.rows(), 0.9,
                  0.35);
    }
    EXPECT_TRUE(MatricesNear(Download(backend(), weights.view()), w, 1e-4));
    EXPECT_TRUE(MatricesNear(Download(backend(), velocity.view()), v, 1e-6));
    EXPECT_EQ(Download(backend(), gradient.view()), g);
  }
}

TEST_P(Ops, ConsistencyGradientMatchesFiniteDifferences) {
  const Matrix logits = RandomMatrix(6, 37, 1, 3);
  const auto log_softmax = [&](int row, int changed, double change) {
    std::vector<double> values(logits.Row(row).begin(), logits.Row(row).end());
    values[changed] += change;
    double sum = 0;
    for (const double value : values) sum += std::exp(value);
    for (double& value : values) value -= std::log(sum);
    return values;
  };
  Matrix expected = RandomMatrix(6, 37, 2);
  DeviceBuffer input(backend()), grad(backend());
  backend().AddConsistencyGradient({0.3F, input.Assign(logits), grad.Assign(expected)});
  for (int row = 0; row < logits.rows(); ++row) {
    const std::vector<double> other = log_softmax(row ^ 1, 0, 0);
    for (int col = 0; col < logits.cols(); ++col) {
      const auto divergence = [&](double change) {
        const std::vector<double> own = log_softmax(row, col, change);
        double sum = 0;
        for (size_t i = 0; i < own.size(); ++i) sum += std::exp(other[i]) * (other[i] - own[i]);
        return sum;
      };
      expected(row, col) += 0.3 * (divergence(1e-4) - divergence(-1e-4)) / 2e-4;
    }
  }
  EXPECT_TRUE(MatricesNear(Download(backend(), grad.view()), expected, 1e-5));
}

}  // namespace
}  // namespace hearken
