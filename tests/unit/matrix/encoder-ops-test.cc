#include "matrix/encoder-ops.h"

#include <bit>
#include <cmath>
#include <deque>

#include "base/simd-target.h"
#include "matrix/cpu/cpu-backend.h"
#include "matrix/cpu/encoder/frame-kernel.h"
#include "matrix/cpu/encoder/rotated-dense.h"
#include "matrix/device-buffer.h"
#include "matrix/probe/survey.h"
#include "support/backends.h"
#include "support/test-support.h"

namespace hearken {
namespace {

class EncoderOp : public BackendTest {
 protected:
  EncoderOps& ops() { return backend().encoder_ops(); }
  DeviceView Put(const Matrix& values) { return buffers_.emplace_back(backend()).Assign(values); }
  Matrix Get(ConstDeviceView values) { return Download(backend(), values); }

  Matrix RunDense(Precision precision, const Matrix& affine, ConstDeviceView input,
                  Nonlinearity nonlinearity) {
    const LinearShape shape{affine.cols() - 1, affine.rows(), precision};
    const DeviceView packed = Put(Matrix(1, static_cast<int>(ops().PackedDenseSize(shape))));
    ops().PackDense(shape, affine, packed);
    const DeviceView output = Put(Matrix(input.rows(), affine.rows() + 1)).Cols(1, affine.rows());
    ops().Dense({shape, packed, input, output, nonlinearity});
    return Get(output);
  }

 private:
  std::deque<DeviceBuffer> buffers_;
};

RUN_ON_EVERY_BACKEND(EncoderOp);

class EightBitOp : public EncoderOp {
 protected:
  void TearDown() override { SelectSimdTarget(); }
};

std::vector<std::string> TargetNames() {
  std::vector<std::string> names;
  for (const SimdTarget target : AvailableSimdTargets()) names.emplace_back(EnumName(target));
  return names;
}

INSTANTIATE_TEST_SUITE_P(Targets, EightBitOp, testing::ValuesIn(TargetNames()),
                         [](const auto& test) { return test.param; });

class LargeEncoderOp : public EncoderOp {};
RUN_ON_A_GPU(LargeEncoderOp);

template <typename Function>
Matrix Tabulate(int rows, int cols, const Function& function) {
  Matrix values(rows, cols);
  for (int row = 0; row < rows; ++row) {
    for (int col = 0; col < cols; ++col) values(row, col) = static_cast<float>(function(row, col));
  }
  return values;
}

double RelativeError(const Matrix& found, const Matrix& expected) {
  double error = 0;
  double size = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    error += std::pow(found.values()[i] - expected.values()[i], 2);
    size += std::pow(expected.values()[i], 2);
  }
  return std::sqrt(error / size);
}

double Apply(Nonlinearity nonlinearity, double x) {
  if (nonlinearity == Nonlinearity::kRelu) return std::max(x, 0.0);
  if (nonlinearity == Nonlinearity::kGelu) return x * (1 + std::erf(x / std::sqrt(2))) / 2;
  return nonlinearity == Nonlinearity::kSilu ? x / (1 + std::exp(-x)) : x;
}

Matrix PlainDense(const Matrix& affine, ConstMatrixView input, Nonlinearity nonlinearity) {
  return Tabulate(input.rows(), affine.rows(), [&](int row, int col) {
    double sum = affine(col, input.cols());
    for (int k = 0; k < input.cols(); ++k) sum += affine(col, k) * input(row, k);
    return Apply(nonlinearity, sum);
  });
}

TEST_P(EncoderOp, DenseConvolvesInEachPrecision) {
  using Limits = std::vector<std::pair<Precision, double>>;
  Limits limits =
      backend().is_gpu()
          ? Limits{{Precision::kFp32, 1e-5}, {Precision::kTf32, 3e-3}, {Precision::kBf16, 0.02}}
          : Limits{{Precision::kFp32, 1e-5}, {Precision::kInt16, 1e-3}, {Precision::kInt8, 0.04}};
  if (backend().is_gpu() && !SurveyGpus().gpus[SurveyGpus().device].card.has_tf32_and_bf16())
    limits.resize(1);
  for (const auto& [rows, channels, outputs, kernel] :
       {std::tuple(1, 20, 9, 3), std::tuple(7, 43, 270, 3), std::tuple(401, 5, 17, 3),
        std::tuple(9, 7, 30, 2), std::tuple(9, 7, 30, 4), std::tuple(33, 7, 30, 9)}) {
    const Matrix frames = RandomMatrix(2 * rows + kernel - 2, channels, 1);
    const int inputs = kernel * channels;
    const Matrix affine = RandomMatrix(outputs, inputs + 1, 2);
    const Matrix expected = PlainDense(
        affine, {frames.data(), rows, inputs, ptrdiff_t{2} * channels}, Nonlinearity::kSilu);
    const ConstDeviceView windows(Put(frames).data(), rows, inputs, ptrdiff_t{2} * channels);
    for (const auto& [precision, limit] : limits)
      EXPECT_LT(RelativeError(RunDense(precision, affine, windows, Nonlinearity::kSilu), expected),
                limit)
          << rows;
  }
}

TEST_P(LargeEncoderOp, WindowsThatOutgrowTheScratchGoInParts) {
  constexpr int kKernel = 4099;
  const int rows = static_cast<int>(ops().most_scratch_bytes() / sizeof(float) / kKernel) + 5;
  const Matrix samples = RandomMatrix(rows + kKernel, 1, 1);
  const Matrix affine = RandomMatrix(1, kKernel + 1, 2);
  EXPECT_LT(
      RelativeError(RunDense(Precision::kFp32, affine, {Put(samples).data(), rows, kKernel, 1},
                             Nonlinearity::kNone),
                    PlainDense(affine, {samples.data(), rows, kKernel, 1}, Nonlinearity::kNone)),
      1e-5);
}

TEST_P(LargeEncoderOp, ScoresThatOutgrowTheScratchGoInParts) {
  const int length =
      static_cast<int>(std::sqrt(ops().most_scratch_bytes() / sizeof(float) / 6)) + 9;
  const auto attend = [&](Backend& device) {
    DeviceBuffer input(device), output(device), positions(device), bias(device);
    device.encoder_ops().Attention(
        {2, std::array{length}, input.Assign(RandomMatrix(length, 6, 1)), output.Resize(length, 2),
         positions.Assign(RandomMatrix(2 * length + 1, 2, 2)), bias.Assign(RandomMatrix(1, 2, 3))});
    return Download(device, output.view());
  };
  CpuBackend cpu(1);
  EXPECT_LT(RelativeError(attend(backend()), attend(cpu)), 1e-4);
}

TEST_P(EightBitOp, WideningGivesBackTheWeights) {
  for (const int inputs : {5, 200, 768}) {
    const Matrix affine = RandomMatrix(70, inputs + 1, 1);
    const LinearShape shape{inputs, 70, Precision::kInt8};
    std::vector<float> packed(cpu::RotatedDenseSize(shape));
    cpu::PackRotatedDense(affine, packed.data());
    EXPECT_LT(RelativeError(cpu::UnpackRotatedDense(shape, packed.data()), affine), 0.025)
        << inputs;
  }
}

TEST_P(EncoderOp, NonlinearitiesAreRightEverywhere) {
  const Matrix input =
      Tabulate(4001, 1, [](int row, int) { return std::pow((row - 2000) / 400.0, 3); });
  for (const Nonlinearity nonlinearity :
       {Nonlinearity::kRelu, Nonlinearity::kGelu, Nonlinearity::kSilu}) {
    const Matrix found = RunDense(Precision::kFp32, Matrix(1, 2, {1, 0}), Put(input), nonlinearity);
    for (int row = 0; row < input.rows(); ++row)
      ASSERT_NEAR(found(row, 0), Apply(nonlinearity, input(row, 0)),
                  1e-6 * (1 + std::abs(input(row, 0))));
  }
}

// Without the rotation, one such value would leave the others a step of more than their size.
TEST_P(EightBitOp, EightBitsSurviveAnOutlierAndIgnoreOtherRows) {
  Matrix input = RandomMatrix(13, 768, 1);
  const Matrix affine = RandomMatrix(70, 769, 2);
  for (int row = 0; row < input.rows(); ++row) input(row, 5) = 60;
  const Matrix found = RunDense(Precision::kInt8, affine, Put(input), Nonlinearity::kNone);
  EXPECT_LT(RelativeError(found, PlainDense(affine, input, Nonlinearity::kNone)), 0.025);
  EXPECT_EQ(RunDense(Precision::kInt8, affine, Put(input).Rows(4, 1), Nonlinearity::kNone),
            Matrix(found.View().Rows(4, 1)));
}

// Stored weights depend on this very matrix.
TEST_P(EightBitOp, TheRotationIsSylvestersHadamardMatrix) {
  SelectSimdTarget(ParseEnum<SimdTarget>(GetParam(), "a target"));
  for (const int block : {64, 128, 256}) {
    const Matrix values = RandomMatrix(1, 2 * block - 3, 1);
    const Matrix scales = RandomMatrix(1, 2 * block, 2);
    Matrix found(1, 2 * block);
    cpu::GetFrameKernel().rotate(values.values(), scales.data(), block, found.values());
    const Matrix expected = Tabulate(1, 2 * block, [&](int, int col) {
      double sum = 0;
      for (int k = 0; k < values.cols(); ++k) {
        const int sign = std::popcount<unsigned>(k & col & (block - 1)) % 2 == 0 ? 1 : -1;
        if (k / block == col / block) sum += values(0, k) * scales(0, k) * static_cast<float>(sign);
      }
      return sum;
    });
    EXPECT_LT(RelativeError(found, expected), 1e-6) << block;
  }
}

TEST_P(EncoderOp, LayerNormAddsAndThenNormalises) {
  constexpr int kCols = 37;
  const Matrix values = RandomMatrix(5, kCols, 1);
  const Matrix addend = Tabulate(5, kCols, [](int row, int col) { return 20 * row + col % 3; });
  const Matrix parameters = RandomMatrix(2, kCols, 2);
  const Matrix sum =
      Tabulate(5, kCols, [&](int row, int col) { return values(row, col) + addend(row, col); });
  const Matrix expected = Tabulate(5, kCols, [&](int row, int col) {
    double mean = 0;
    double variance = 0.01;
    for (const double x : sum.Row(row)) mean += x / kCols;
    for (const double x : sum.Row(row)) variance += (x - mean) * (x - mean) / kCols;
    return Apply(
        Nonlinearity::kGelu,
        (sum(row, col) - mean) / std::sqrt(variance) * parameters(0, col) + parameters(1, col));
  });
  const DeviceView stream = Put(values);
  const DeviceView output = Put(Matrix(5, kCols));
  ops().LayerNorm({Put(parameters), 0.01F, stream, Put(addend), output, Nonlinearity::kGelu});
  EXPECT_EQ(Get(stream), sum);
  EXPECT_LT(RelativeError(Get(output), expected), 1e-4);
}

TEST_P(EncoderOp, GluAndAdd) {
  const Matrix input = RandomMatrix(3, 38, 1);
  const DeviceView output = Put(Matrix(3, 19));
  ops().Glu(Put(input), output);
  ops().Add(Put(input).Cols(2, 19), output);
  const Matrix expected = Tabulate(3, 19, [&](int row, int col) {
    return input(row, col) / (1 + std::exp(-input(row, 19 + col))) + input(row, 2 + col);
  });
  EXPECT_LT(RelativeError(Get(output), expected), 1e-6);
}

TEST_P(EncoderOp, DepthwisePadsWithZeros) {
  constexpr int kChannels = 147;
  const Matrix parameters = RandomMatrix(5 * 3 + 1, kChannels, 1);
  for (const int input_channels : {1, kChannels}) {
    const Matrix input = RandomMatrix(7, 6 * input_channels, 2);
    const Matrix expected = Tabulate(4, 3 * kChannels, [&](int row, int col) {
      const int channel = col % kChannels;
      double sum = parameters(15, channel);
      for (int tap = 0; tap < 15; ++tap) {
        const int frame = 2 * row - 2 + tap / 3;
        const int band = 2 * (col / kChannels) - 1 + tap % 3;
        if (frame >= 0 && frame < 7 && band >= 0 && band < 6)
          sum += parameters(tap, channel) *
                 input(frame, band * input_channels + channel % input_channels);
      }
      return std::max(sum, 0.0);
    });
    const DeviceView output = Put(Matrix(4, 3 * kChannels));
    ops().Depthwise(
        {{5, 2, 2}, {3, 2, 1}, 6, Put(parameters), Put(input), output, Nonlinearity::kRelu});
    EXPECT_LT(RelativeError(Get(output), expected), 1e-6);
  }
}

TEST_P(EncoderOp, AttentionKeepsSequencesApart) {
  constexpr int kDepth = 5;
  constexpr int kWidth = 2 * kDepth;
  constexpr int kLongest = 150;
  const std::vector<int> lengths{1, 139, 7};
  const Matrix input = RandomMatrix(147, 3 * kWidth, 1);
  const Matrix positions = RandomMatrix(2 * kLongest - 1, kWidth, 2);
  const Matrix bias = RandomMatrix(1, kWidth, 3);
  for (const bool relative : {false, true}) {
    const Matrix expected = Tabulate(147, kWidth, [&](int i, int col) {
      const auto [begin, end] = i < 1     ? std::pair(0, 1)
                                : i < 140 ? std::pair(1, 140)
                                          : std::pair(140, 147);
      double total = 0;
      double sum = 0;
      for (int j = begin; j < end; ++j) {
        double score = 0;
        for (int k = col / kDepth * kDepth; k < (col / kDepth + 1) * kDepth; ++k) {
          score += input(i, k) * input(j, kWidth + k);
          if (relative) score += (input(i, k) + bias(0, k)) * positions(kLongest - 1 - (i - j), k);
        }
        total += std::exp(score);
        sum += std::exp(score) * input(j, 2 * kWidth + col);
      }
      return sum / total;
    });
    const DeviceView output = Put(Matrix(147, kWidth));
    ops().Attention(
        {2, lengths, Put(input), output, relative ? Put(positions) : DeviceView(), Put(bias)});
    EXPECT_LT(RelativeError(Get(output), expected), 1e-5) << relative;
  }
}

}  // namespace
}  // namespace hearken
