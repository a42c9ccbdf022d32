#include "feat/transform/deltas.h"

#include <algorithm>
#include <span>
#include <vector>

#include "base/simd-target.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "feat/transform/deltas.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hearken::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr int kRowsAtOnce = 4;  // Independent sums hide the latency of each addition.

// Needs at least kMaxLanes columns, since the last vector of a row overlaps the one before it.
template <int kMaxLanes, size_t kTaps>
void FilterInVectors(ConstMatrixView in, std::span<const float, kTaps> taps, MatrixView out) {
  const hn::CappedTag<float, kMaxLanes> d;
  const int lanes = hn::Lanes(d);
  const int length = taps.size();
  const int reach = length / 2;
  const int last_row = in.rows() - 1;
  std::vector<const float*> padded(in.rows() + 2 * reach + kRowsAtOnce - 1);
  for (size_t i = 0; i < padded.size(); ++i) {
    padded[i] = &in(std::clamp(static_cast<int>(i) - reach, 0, last_row), 0);
  }
  for (int row = 0; row <= last_row; row += kRowsAtOnce) {
    const float* const* context = &padded[row];
    for (int next = 0; next < in.cols(); next += lanes) {
      const int col = std::min(next, in.cols() - lanes);
      decltype(hn::Zero(d)) sums[kRowsAtOnce];
#pragma GCC unroll 4
      for (auto& sum : sums) sum = hn::Zero(d);
#pragma GCC unroll 9
      for (int tap = 0; tap < length; ++tap) {
        const auto weight = hn::Set(d, taps[tap]);
#pragma GCC unroll 4
        for (int i = 0; i < kRowsAtOnce; ++i) {
          sums[i] = hn::MulAdd(weight, hn::LoadU(d, context[tap + i] + col), sums[i]);
        }
      }
#pragma GCC unroll 4
      for (int i = 0; i < kRowsAtOnce; ++i) {
        if (row + i <= last_row) hn::StoreU(sums[i], d, &out(row + i, col));
      }
    }
  }
}

// Filters each column along time. `taps` has odd length and is centred on the frame.
void FilterColumns(ConstMatrixView in, std::span<const float> taps, MatrixView out) {
  // Rows are seldom aligned to cache lines, so wider vectors would split every load.
  if (in.cols() >= 8) {
    // With the default window's lengths known, the sums share their loads.
    if (taps.size() == 1) return FilterInVectors<8>(in, taps.first<1>(), out);
    if (taps.size() == 5) return FilterInVectors<8>(in, taps.first<5>(), out);
    if (taps.size() == 9) return FilterInVectors<8>(in, taps.first<9>(), out);
    return FilterInVectors<8>(in, taps, out);
  }
  if (in.cols() >= 4) return FilterInVectors<4>(in, taps, out);
  FilterInVectors<1>(in, taps, out);
}

}  // namespace
}  // namespace hearken::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearken {
namespace {

constexpr int kMaxOrder = 10;
constexpr int kMaxWindow = 1000;

// Convolves `taps` with the least-squares slope over 2 * window + 1 frames (Furui, 1986).
std::vector<float> Differentiate(const std::vector<float>& taps, int window) {
  const double sum_of_squares = window * (window + 1.0) * (2 * window + 1.0) / 3;
  std::vector<double> result(taps.size() + 2 * window);
  for (size_t i = 0; i < taps.size(); ++i) {
    for (int lag = -window; lag <= window; ++lag) {
      result[i + window + lag] += lag / sum_of_squares * taps[i];
    }
  }
  return {result.begin(), result.end()};
}

}  // namespace

void DeltaOptions::Register(Options& options) {
  options.Add("delta-order", &order, "Highest derivative: 1 is velocity, 2 is acceleration.");
  options.Add("delta-window", &window, "Frames of context on each side, for each order.");
}

void DeltaOptions::Check() const {
  if (order < 0 || order > kMaxOrder) {
    throw UsageError("--delta-order={} must be from 0 to {}", order, kMaxOrder);
  }
  if (window < 1 || window > kMaxWindow) {
    throw UsageError("--delta-window={} must be from 1 to {}", window, kMaxWindow);
  }
}

Matrix AddDeltas(ConstMatrixView feats, const DeltaOptions& options) {
  options.Check();
  const int dim = feats.cols();
  Matrix result(feats.rows(), dim * (options.order + 1));
  if (feats.empty()) return result;
  std::vector<float> taps{1};
  for (int order = 0; order <= options.order; ++order) {
    if (order > 0) taps = Differentiate(taps, options.window);
    HEARKEN_DISPATCH(FilterColumns)(feats, taps, result.View().Cols(order * dim, dim));
  }
  return result;
}

}  // namespace hearken
#endif
