#include "recognizer/decoding/speech-gate.h"

#include <algorithm>
#include <deque>

namespace hearken {

std::vector<float> MeasureSpeech(ConstMatrixView scores, double frame_shift) {
  const int frames = scores.rows();
  const auto reach = static_cast<int>(std::min<double>(1 / frame_shift, frames));
  std::vector<float> measures(frames);
  std::deque<int> lowest;  // Frames in reach, whose blanks rise.
  for (int frame = 0, next = 0; frame < frames; ++frame) {
    for (; next < frames && next <= frame + reach; ++next) {
      while (!lowest.empty() && scores(lowest.back(), 0) >= scores(next, 0)) lowest.pop_back();
      lowest.push_back(next);
    }
    if (lowest.front() < frame - reach) lowest.pop_front();
    measures[frame] = -scores(lowest.front(), 0);
  }
  return measures;
}

std::optional<Matrix> GateSpeech(ConstMatrixView scores, double frame_shift, float threshold) {
  constexpr float kImpossible = -1e4F;
  if (threshold <= 0) return std::nullopt;
  const std::vector<float> measures = MeasureSpeech(scores, frame_shift);
  std::optional<Matrix> gated;
  for (int frame = 0; frame < scores.rows(); ++frame) {
    if (measures[frame] >= threshold) continue;
    const std::span<float> row = (gated ? *gated : gated.emplace(scores)).Row(frame);
    std::ranges::fill(row, kImpossible);
    row[0] = 0;
  }
  return gated;
}

}  // namespace hearken
