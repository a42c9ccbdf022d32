#include "feat/speaker-cmvn.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "feat/transform/cmvn.h"

namespace hearken {
namespace {

// Adds `source`, scaled so that it counts as at most `frames` frames.
void AddAtMost(const DoubleMatrix& source, double frames, DoubleMatrix& target) {
  AddCmvnStats(source, target, std::min(1.0, frames / CountFrames(source)));
}

double LevelOf(const DoubleMatrix& stats, int col, double deviations) {
  const double mean = stats(0, col) / CountFrames(stats);
  const double variance = stats(1, col) / CountFrames(stats) - mean * mean;
  return mean + deviations * std::sqrt(std::max(variance, 0.0));
}

void RaiseTo(float floor, MatrixView values) {
  for (int row = 0; row < values.rows(); ++row) {
    for (float& value : values.Row(row)) value = std::max(value, floor);
  }
}

// Raises what lies more than 109 dB below the strongest value, as digital silence does.
void LimitDynamicRange(MatrixView log_mel) {
  constexpr float kRange = 25;
  std::vector<float> most(log_mel.cols(), -INFINITY);
  for (int row = 0; row < log_mel.rows(); ++row)
    std::ranges::transform(log_mel.Row(row), most, most.begin(), std::ranges::max);
  RaiseTo(std::ranges::max(most) - kRange, log_mel);
}

}  // namespace

void SpeakerHistory::Add(const SpeakerTurn& turn, DoubleMatrix own) {
  constexpr double kRememberedFrames = 2000;
  DoubleMatrix voice = turn.speech;
  if (!speech.empty() && IsSameSpeaker(speech, voice)) {
    AddAtMost(speech, kRememberedFrames, voice);
    AddAtMost(stats, kRememberedFrames, own);
  }
  speech = std::move(voice);
  stats = std::move(own);
}

DoubleMatrix ShiftStats(DoubleMatrix stats, double shift) {
  const double count = CountFrames(stats);
  for (int col = 0; col + 1 < stats.cols(); ++col) {
    stats(1, col) += shift * (2 * stats(0, col) + shift * count);
    stats(0, col) += shift * count;
  }
  return stats;
}

double LevelDifference(const DoubleMatrix& from, const DoubleMatrix& to, double deviations) {
  if (from.rows() != to.rows() || from.cols() != to.cols()) {
    throw Error(
        "the features and the model's statistics differ in size, {} against {}; make the features "
        "as for training",
        from.cols() - 1, to.cols() - 1);
  }
  std::vector<double> differences(from.cols() - 1);
  for (int col = 0; col + 1 < from.cols(); ++col)
    differences[col] = LevelOf(to, col, deviations) - LevelOf(from, col, deviations);
  const auto middle = differences.begin() + std::ssize(differences) / 2;
  std::ranges::nth_element(differences, middle);
  return *middle;
}

DoubleMatrix AddPrior(DoubleMatrix stats, const DoubleMatrix& typical, double prior_frames) {
  if (!typical.empty())
    AddAtMost(ShiftStats(typical, LevelDifference(typical, stats)), prior_frames, stats);
  return stats;
}

void AccumulateTypicalSpeech(Matrix log_mel, DoubleMatrix& typical) {
  LimitDynamicRange(log_mel);
  for (const SpeakerTurn& turn : FindSpeakerTurns(log_mel)) {
    const std::span<const double> sums = turn.speech.Row(0).first(log_mel.cols());
    const double mean =
        std::reduce(sums.begin(), sums.end()) / log_mel.cols() / CountFrames(turn.speech);
    AddCmvnStats(ShiftStats(turn.speech, -mean), typical);
  }
}

void NormalizeSpeech(const DoubleMatrix& typical, double prior_frames, bool norm_vars,
                     SpeakerHistory& history, MatrixView log_mel) {
  constexpr float kUsualDeviation = 2;
  constexpr float kFloor = -4;  // In deviations.
  LimitDynamicRange(log_mel);
  for (const SpeakerTurn& turn : FindSpeakerTurns(log_mel)) {
    history.Add(turn, turn.speech);
    ApplyCmvn(AddPrior(history.stats, typical, prior_frames), norm_vars,
              log_mel.Rows(turn.begin, turn.end - turn.begin));
  }
  RaiseTo(norm_vars ? kFloor : kFloor * kUsualDeviation, log_mel);
}

}  // namespace hearken
