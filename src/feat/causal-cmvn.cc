#include "feat/causal-cmvn.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "feat/transform/cmvn.h"

namespace hearken {
namespace {

// A frame's weight is its level, in the power spectrum, to this power.
constexpr double kLoudness = 0.5;
constexpr double kDecay = 1 - 1.0 / 200;  // From one frame to the next.
constexpr float kFloor = -4.5;            // In deviations.
constexpr float kUsualDeviation = 2;

template <typename Values>
double Mean(const Values& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

CausalCmvn::CausalCmvn(const DoubleMatrix& typical, double prior_frames, bool norm_vars)
    : prior_frames_(prior_frames),
      floor_(norm_vars ? kFloor : kFloor * kUsualDeviation),
      sums_(typical.cols() - 1) {
  for (int col = 0; col + 1 < typical.cols(); ++col) {
    const double mean = typical(0, col) / CountFrames(typical);
    const double variance = typical(1, col) / CountFrames(typical) - mean * mean;
    typical_spectrum_.push_back(mean);
    scales_.push_back(norm_vars ? 1 / std::sqrt(std::max(variance, 1e-6)) : 1);
  }
  const double level = Mean(typical_spectrum_);
  for (double& value : typical_spectrum_) value -= level;
}

void CausalCmvn::Apply(MatrixView log_mel) {
  if (!log_mel.empty() && log_mel.cols() != std::ssize(sums_)) {
    throw Error(
        "the features and the model's statistics differ in size, {} against {}; make the features "
        "as for training",
        log_mel.cols(), sums_.size());
  }
  for (int row = 0; row < log_mel.rows(); ++row) {
    const std::span<float> frame = log_mel.Row(row);
    const double weight = std::exp(kLoudness * std::clamp(Mean(frame), -200.0, 200.0));
    weight_ = kDecay * weight_ + weight;
    squared_weight_ = kDecay * kDecay * squared_weight_ + weight * weight;
    for (size_t col = 0; col < frame.size(); ++col)
      sums_[col] = kDecay * sums_[col] + weight * frame[col];
    const double level = Mean(sums_) / weight_;
    const double frames = weight_ * weight_ / squared_weight_;
    const double own = frames / (frames + prior_frames_);
    for (size_t col = 0; col < frame.size(); ++col) {
      const double mean = own / weight_ * sums_[col] + (1 - own) * (level + typical_spectrum_[col]);
      frame[col] = std::max(static_cast<float>((frame[col] - mean) * scales_[col]), floor_);
    }
  }
}

}  // namespace hearken
