#include "audio/vad-segmenter.h"

#include <algorithm>
#include <utility>

namespace hearken {
namespace {

constexpr int64_t kReach = SpeechLevels::kReach;

// In seconds.
constexpr double kShortPause = 0.25;
constexpr double kLongPause = 0.8;
constexpr double kMargin = SpeechLevels::kMargin;

static_assert(2 * kMargin <= kLongPause);

}  // namespace

VadSegmenter::VadSegmenter(int sample_rate, int step, double longest_seconds)
    : rate_(sample_rate),
      step_(step),
      longest_(std::max<int64_t>(Samples(longest_seconds), 8 * int64_t{step})),
      levels_(sample_rate) {}

// Speech rises above some moment before it and some moment after it, which a step from one noise to
// another does not. But a recording may start or end in the middle of speech.
bool VadSegmenter::IsSpeech(int64_t block) const {
  const bool before = levels_.RisesAbove(block, block - kReach, block);
  if (!before && block >= kReach) return false;
  return levels_.RisesAbove(block, block, block + kReach) ||
         (before && block + kReach > levels_.blocks());
}

SpeechSegment VadSegmenter::Take(int64_t end, bool continues) const {
  const int64_t start = (start_ + step_ - 1) / step_ * step_;
  const int64_t last = std::min(end - first_sample_, std::ssize(samples_));
  return {start,
          {samples_.begin() + std::min(start - first_sample_, last), samples_.begin() + last},
          continues};
}

void VadSegmenter::Advance(bool speech, std::vector<SpeechSegment>& segments) {
  const int64_t now = ++judged_ * levels_.block_size();
  if (speech) speech_end_ = now;
  if (speech_end_ <= start_) {
    start_ = std::max(start_, now - Samples(kMargin));
    return;
  }
  const int64_t pause = now - speech_end_;
  if (pause >= std::max(best_pause_, Samples(kShortPause)) && speech_end_ - start_ > longest_ / 4) {
    best_pause_ = pause;
    best_cut_ = now - pause / 2;
  }
  if (pause >= Samples(kLongPause)) {
    segments.push_back(Take(speech_end_ + Samples(kMargin), false));
    start_ = now - Samples(kMargin);
  } else if (now - start_ < longest_) {
    return;
  } else if (best_pause_ > 0) {
    segments.push_back(Take(best_cut_, false));
    start_ = best_cut_;
  } else {
    segments.push_back(Take(now, true));
    start_ += longest_ * 4 / 5 / step_ * step_;
    speech_end_ = now;  // So that a segment is sure to follow.
  }
  best_pause_ = 0;
}

std::vector<SpeechSegment> VadSegmenter::Push(std::span<const float> samples) {
  samples_.insert(samples_.end(), samples.begin(), samples.end());
  levels_.Measure(samples);
  std::vector<SpeechSegment> segments;
  if (samples.empty() && levels_.IsTrimmedClip()) {
    segments.push_back({0, std::exchange(samples_, {})});
    return segments;
  }
  const int64_t ready = levels_.blocks() - (samples.empty() ? 0 : kReach);
  while (judged_ < ready) Advance(IsSpeech(judged_), segments);
  if (samples.empty() && speech_end_ > start_) {
    segments.push_back(Take(speech_end_ + Samples(kMargin), false));
    speech_end_ = start_;
  }
  samples_.erase(samples_.begin(), samples_.begin() + (start_ - first_sample_));
  first_sample_ = start_;
  levels_.MoveOn(judged_);
  return segments;
}

}  // namespace hearken
