#include "feat/transform/sliding-cmvn.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/log.h"
#include "feat/map-features.h"
#include "feat/transform/cmvn.h"

namespace hearken {
namespace {

// The first frame of frame t's window, and the one after its last. Neither falls as t rises. A
// window that passes an end of the utterance is moved inwards.
std::pair<int, int> WindowAt(int64_t t, int64_t frames, const SlidingCmvnOptions& options) {
  const int64_t begin = std::max<int64_t>(t - options.window / (options.center ? 2 : 1), 0);
  const int64_t end =
      options.center ? begin + options.window : std::max<int64_t>(t + 1, options.min_window);
  const int64_t excess = std::max<int64_t>(end - frames, 0);
  return {std::max<int64_t>(begin - excess, 0), end - excess};
}

}  // namespace

void SlidingCmvnOptions::Register(Options& options) {
  options.Add("cmn-window", &window, "Frames in the sliding window.");
  options.Add("center", &center, "Centre the window on the frame; otherwise it ends there.");
  options.Add("min-cmn-window", &min_window,
              "Without --center, the first frames look ahead to have a window of this many.");
  options.Add("norm-vars", &norm_vars, "Normalise the variance as well as the mean.");
  options.Add(
      "max-warnings", &max_warnings,
      "The most warnings, for each utterance, about windows with no variance; -1 for no limit.");
}

Matrix ApplySlidingCmvn(ConstMatrixView feats, const SlidingCmvnOptions& options,
                        std::vector<int>& floored) {
  constexpr double kVarianceFloor = 1e-10;
  constexpr std::array kRemove{-1.0F};
  Matrix result(feats.rows(), feats.cols());
  DoubleMatrix stats;
  int first = 0;  // `stats` covers the frames from `first` up to `next`.
  int next = 0;
  for (int t = 0; t < feats.rows(); ++t) {
    const auto [begin, end] = WindowAt(t, feats.rows(), options);
    for (; next < end; ++next) AccumulateCmvnStats(feats.Rows(next, 1), stats);
    for (; first < begin; ++first) AccumulateCmvnStats(feats.Rows(first, 1), stats, kRemove);
    if (end - begin == 1) continue;  // The frame is its own mean.
    const double share = 1.0 / (end - begin);
    bool is_floored = false;
    for (int col = 0; col < feats.cols(); ++col) {
      const double mean = stats(0, col) * share;
      double value = feats(t, col) - mean;
      if (options.norm_vars) {
        const double variance = stats(1, col) * share - mean * mean;
        is_floored |= variance < kVarianceFloor;
        value /= std::sqrt(std::max(variance, kVarianceFloor));
      }
      result(t, col) = value;
    }
    if (is_floored) floored.push_back(t);
  }
  return result;
}

void ApplySlidingCmvnToTable(const SlidingCmvnOptions& options, const std::string& rspecifier,
                             const std::string& wspecifier) {
  if (options.window < 1) throw UsageError("--cmn-window must be 1 or more");
  if (options.min_window < 0) throw UsageError("--min-cmn-window must be 0 or more");
  if (options.max_warnings < -1) throw UsageError("--max-warnings must be -1 or more");
  const auto normalize = [&](const std::string& key, const Matrix& feats, std::string& why_not) {
    if (!AllFinite(feats.values())) {
      why_not = "its features hold NaN or infinity";
      return Matrix();
    }
    std::vector<int> floored;
    Matrix result = ApplySlidingCmvn(feats, options, floored);
    for (int i = 0; i < std::ssize(floored) && i != options.max_warnings; ++i) {
      LogWarning("{}: a column has no variance in the window of frame {} ({} of {} such frames)",
                 key, floored[i], i + 1, floored.size());
    }
    return result;
  };
  MapFeatures(rspecifier, wspecifier, normalize);
}

}  // namespace hearken
