#include <algorithm>
#include <cmath>
#include <vector>

#include "feat/transform/cmvn.h"
#include "feat/transform/deltas.h"
#include "feat/transform/frames.h"
#include "support/test-support.h"

namespace hearken {
namespace {

// The regression formula, applied `order` times to features whose end frames go on for ever.
double Derivative(ConstMatrixView feats, int row, int col, int order, int window) {
  if (order == 0) return feats(std::clamp(row, 0, feats.rows() - 1), col);
  double sum = 0;
  double weight = 0;
  for (int lag = -window; lag <= window; ++lag) {
    sum += lag * Derivative(feats, row + lag, col, order - 1, window);
    weight += lag * lag;
  }
  return sum / weight;
}

TEST(Deltas, MatchTheRegressionFormula) {
  for (const DeltaOptions options : {DeltaOptions{}, {0, 1}, {3, 1}, {1, 4}}) {
    for (const auto& [rows, dim] : {std::pair{1, 40}, {3, 3}, {12, 13}, {12, 16}, {9, 43}}) {
      const Matrix wider = RandomMatrix(rows, dim + 2, dim);
      const ConstMatrixView feats = wider.View().Cols(1, dim);
      Matrix expected(rows, dim * (options.order + 1));
      for (int row = 0; row < rows; ++row) {
        for (int col = 0; col < expected.cols(); ++col) {
          expected(row, col) = Derivative(feats, row, col % dim, col / dim, options.window);
        }
      }
      ForEachSimdTarget(
          [&] { EXPECT_TRUE(MatricesNear(AddDeltas(feats, options), expected, 1e-6)); });
    }
  }
}

TEST(Deltas, TakeNoFramesButNotBadOptions) {
  EXPECT_EQ(AddDeltas(Matrix(0, 4), {}), Matrix(0, 12));
  EXPECT_TRUE(FailsWith([] { AddDeltas(Matrix(1, 1), {-1, 2}); }, {"--delta-order"}));
  EXPECT_TRUE(FailsWith([] { AddDeltas(Matrix(1, 1), {2, 0}); }, {"--delta-window"}));
}

TEST(Frames, SplicingRepeatsTheEnds) {
  EXPECT_EQ(SpliceFrames(Matrix(2, 2, {1, 2, 3, 4}), 2, 1),
            Matrix(2, 8, {1, 2, 1, 2, 1, 2, 3, 4, 1, 2, 1, 2, 3, 4, 3, 4}));
  EXPECT_EQ(SpliceFrames(Matrix(0, 2), 1, 1), Matrix(0, 6));
  EXPECT_TRUE(FailsWith([] { SpliceFrames(Matrix(1, 1), -1, 0); }, {"--left-context"}));
}

TEST(Frames, SubsamplingDropsOrRepeats) {
  const Matrix feats(5, 1, {0, 1, 2, 3, 4});
  EXPECT_EQ(SubsampleFrames(feats, 2, 0), Matrix(3, 1, {0, 2, 4}));
  EXPECT_EQ(SubsampleFrames(feats, 3, 2), Matrix(1, 1, {2}));
  EXPECT_EQ(SubsampleFrames(feats, 3, 5), Matrix(0, 1));
  EXPECT_EQ(SubsampleFrames(feats.View().Rows(1, 2), -2, 0), Matrix(4, 1, {1, 1, 2, 2}));
  EXPECT_TRUE(FailsWith([&] { SubsampleFrames(feats, 0, 0); }, {"--n"}));
  EXPECT_TRUE(FailsWith([&] { SubsampleFrames(feats, -2, 1); }, {"--offset"}));
}

TEST(Cmvn, AccumulatesWeightedSums) {
  const Matrix feats(2, 2, {1, 2, 3, 4});
  DoubleMatrix stats;
  AccumulateCmvnStats(feats, stats);
  EXPECT_EQ(stats, DoubleMatrix(2, 3, {4, 6, 2, 10, 20, 0}));
  AccumulateCmvnStats(feats, stats, std::vector<float>{0.5, 0});
  EXPECT_EQ(stats, DoubleMatrix(2, 3, {4.5, 7, 2.5, 10.5, 22, 0}));
  EXPECT_TRUE(FailsWith([&] { AccumulateCmvnStats(Matrix(1, 5), stats); }, {"5 columns", "had 2"}));
}

TEST(Cmvn, KeepsASmallSpreadAndZeroesAConstantColumn) {
  Matrix feats(3, 2, {1000.125, -15.942385F, 1000.25, -15.942385F, 1000.375, -15.942385F});
  DoubleMatrix stats;
  AccumulateCmvnStats(feats, stats);
  ApplyCmvn(stats, true, feats);
  EXPECT_TRUE(MatricesNear(feats, Matrix(3, 2, {-1.224745F, 0, 0, 0, 1.224745F, 0}), 1e-5));
}

TEST(Cmvn, SkipsColumnsAndReverses) {
  const Matrix original(2, 2, {1, 2, 5, 8});
  DoubleMatrix stats;
  AccumulateCmvnStats(original, stats);
  Matrix feats = original;
  ApplyCmvn(stats, false, feats);
  EXPECT_EQ(feats, Matrix(2, 2, {-2, -3, 2, 3}));
  feats = original;
  const std::vector<int> skip{1};
  ApplyCmvn(stats, true, feats, skip);
  EXPECT_EQ(feats, Matrix(2, 2, {-1, 2, 1, 8}));
  ReverseCmvn(stats, true, feats, skip);
  EXPECT_EQ(feats, original);
}

TEST(Cmvn, RefusesUnusableStatistics) {
  Matrix feats(1, 1);
  const auto fails = [&](const DoubleMatrix& stats, std::string_view part) {
    return FailsWith([&] { ApplyCmvn(stats, true, feats); }, {part});
  };
  EXPECT_TRUE(fails(DoubleMatrix(2, 3), "2 x 3"));
  EXPECT_TRUE(fails(DoubleMatrix(2, 2), "0 frames"));
  EXPECT_TRUE(fails(DoubleMatrix(1, 2, {1, 1}), "--norm-vars"));
  EXPECT_TRUE(fails(DoubleMatrix(2, 2, {NAN, 1, 1, 0}), "not finite"));
}

}  // namespace
}  // namespace hearken
