#include "feat/transform/cmvn.h"

#include <cmath>
#include <vector>

namespace hearken {
namespace {

// Below this share of the squared mean, a variance is the rounding noise of the sums.
constexpr double kRelativeVarianceFloor = 1e-12;
constexpr double kVarianceFloor = 1e-20;

struct Moments {
  std::vector<float> mean;
  std::vector<float> deviation;
};

Moments ComputeMoments(const DoubleMatrix& stats, bool norm_vars, int dim,
                       std::span<const int> skip_dims) {
  if (stats.rows() < 1 || stats.rows() > 2 || stats.cols() != dim + 1) {
    throw Error(
        "features have {} columns, so their statistics should be 2 x {}, not {} x {}; "
        "run compute-cmvn-stats on these features",
        dim, dim + 1, stats.rows(), stats.cols());
  }
  if (norm_vars && stats.rows() == 1) {
    throw Error("the statistics have no sums of squares; use --norm-vars=false");
  }
  const double count = stats(0, dim);
  if (!std::isfinite(count) || count <= 0) {
    throw Error("the statistics cover {} frames; run compute-cmvn-stats again", count);
  }
  Moments moments{std::vector<float>(dim), std::vector<float>(dim, 1)};
  for (int col = 0; col < dim; ++col) {
    const double mean = stats(0, col) / count;
    const double variance = norm_vars ? stats(1, col) / count - mean * mean : 0;
    if (!std::isfinite(mean) || !std::isfinite(variance)) {
      throw Error("the statistics of column {} are not finite; run compute-cmvn-stats again", col);
    }
    moments.mean[col] = mean;
    if (variance > kVarianceFloor + kRelativeVarianceFloor * mean * mean) {
      moments.deviation[col] = std::sqrt(variance);
    }
  }
  for (const int col : skip_dims) {
    if (col < 0 || col >= dim) {
      throw Error("--skip-dims names column {}, but the columns are 0 to {}", col, dim - 1);
    }
    moments.mean[col] = 0;
    moments.deviation[col] = 1;
  }
  return moments;
}

}  // namespace

void AccumulateCmvnStats(ConstMatrixView feats, DoubleMatrix& stats,
                         std::span<const float> weights) {
  const int dim = feats.cols();
  if (!weights.empty() && std::ssize(weights) != feats.rows()) {
    throw Error("there are {} weights for {} frames", weights.size(), feats.rows());
  }
  if (stats.empty()) stats = DoubleMatrix(2, dim + 1);
  if (stats.rows() != 2 || stats.cols() != dim + 1) {
    throw Error("features have {} columns but earlier ones had {}; make them all the same way", dim,
                stats.cols() - 1);
  }
  double* __restrict sums = stats.Row(0).data();
  double* __restrict squares = stats.Row(1).data();
  for (int row = 0; row < feats.rows(); ++row) {
    const double weight = weights.empty() ? 1 : weights[row];
    const float* frame = feats.Row(row).data();
    for (int col = 0; col < dim; ++col) {
      const double weighted = weight * frame[col];
      sums[col] += weighted;
      squares[col] += weighted * frame[col];
    }
    sums[dim] += weight;
  }
}

void AddCmvnStats(const DoubleMatrix& stats, DoubleMatrix& sum, double scale) {
  if (sum.empty()) sum = DoubleMatrix(stats.rows(), stats.cols());
  HEARKEN_CHECK(sum.size() == stats.size());
  for (size_t i = 0; i < stats.size(); ++i) sum.values()[i] += scale * stats.values()[i];
}

void ApplyCmvn(const DoubleMatrix& stats, bool norm_vars, MatrixView feats,
               std::span<const int> skip_dims) {
  const int dim = feats.cols();
  auto [mean, scale] = ComputeMoments(stats, norm_vars, dim, skip_dims);
  for (float& value : scale) value = 1 / value;
  for (int row = 0; row < feats.rows(); ++row) {
    float* __restrict frame = feats.Row(row).data();
    // Subtracting first keeps a small spread around a large mean.
    for (int col = 0; col < dim; ++col) frame[col] = (frame[col] - mean[col]) * scale[col];
  }
}

void ReverseCmvn(const DoubleMatrix& stats, bool norm_vars, MatrixView feats,
                 std::span<const int> skip_dims) {
  const int dim = feats.cols();
  const auto [mean, deviation] = ComputeMoments(stats, norm_vars, dim, skip_dims);
  for (int row = 0; row < feats.rows(); ++row) {
    float* __restrict frame = feats.Row(row).data();
    for (int col = 0; col < dim; ++col) frame[col] = frame[col] * deviation[col] + mean[col];
  }
}

}  // namespace hearken
