#include "feat/transform/frames.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

namespace hearken {
namespace {

constexpr int kMaxFactor = 1000;

int CheckedSize(int64_t size, const char* unit) {
  if (size > std::numeric_limits<int>::max()) {
    throw Error("the result would have {} {}, which is more than a matrix holds", size, unit);
  }
  return size;
}

// Builds a matrix from rows of `feats`; source(row, part) says which goes where.
template <typename Source>
Matrix GatherRows(ConstMatrixView feats, int64_t rows, int parts, Source source) {
  const int cols = CheckedSize(int64_t{feats.cols()} * parts, "columns");
  std::vector<float> values;
  values.reserve(static_cast<size_t>(CheckedSize(rows, "frames")) * cols);
  for (int row = 0; row < rows; ++row) {
    for (int part = 0; part < parts; ++part) {
      const std::span<const float> frame = feats.Row(source(row, part));
      values.insert(values.end(), frame.begin(), frame.end());
    }
  }
  return {static_cast<int>(rows), cols, std::move(values)};
}

}  // namespace

void CheckSpliceContext(int left, int right) {
  if (std::min(left, right) < 0 || std::max(left, right) > kMaxFactor) {
    throw UsageError("--left-context={} and --right-context={} must both be from 0 to {}", left,
                     right, kMaxFactor);
  }
}

void CheckSubsampling(int n, int offset) {
  if (n == 0 || n < -kMaxFactor) {
    throw UsageError("--n={} must be positive to drop frames, or from -{} to -1 to repeat them", n,
                     kMaxFactor);
  }
  if (offset < 0) throw UsageError("--offset={} must not be negative", offset);
  if (n < 0 && offset != 0) throw UsageError("--offset={} needs a positive --n", offset);
}

Matrix SpliceFrames(ConstMatrixView feats, int left, int right) {
  CheckSpliceContext(left, right);
  return GatherRows(feats, feats.rows(), left + 1 + right, [&](int row, int part) {
    return std::clamp(row + part - left, 0, feats.rows() - 1);
  });
}

Matrix SubsampleFrames(ConstMatrixView feats, int n, int offset) {
  CheckSubsampling(n, offset);
  if (n < 0) {
    return GatherRows(feats, int64_t{feats.rows()} * -n, 1, [&](int row, int) { return row / -n; });
  }
  const int rows = offset < feats.rows() ? (feats.rows() - offset - 1) / n + 1 : 0;
  return GatherRows(feats, rows, 1, [&](int row, int) { return offset + row * n; });
}

Matrix PasteFrames(std::span<const ConstMatrixView> parts) {
  HEARKEN_CHECK(!parts.empty());
  int rows = parts[0].rows();
  int64_t cols = 0;
  for (const ConstMatrixView part : parts) {
    rows = std::min(rows, part.rows());
    cols += part.cols();
  }
  Matrix result(rows, CheckedSize(cols, "columns"));
  float* next = result.data();
  for (int row = 0; row < rows; ++row) {
    for (const ConstMatrixView part : parts) next = std::ranges::copy(part.Row(row), next).out;
  }
  return result;
}

}  // namespace hearken
