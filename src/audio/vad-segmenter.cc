#include "audio/vad-segmenter.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "audio/audio.h"

namespace hearken {
namespace {

constexpr int kBlocksPerSecond = 100;
// Speech rises this far (5 dB) above some moment before it and some moment after it, within this
// many blocks. Noise does not, however loud it is, nor does a step from one noise to another.
constexpr float kRise = 3.16F;
constexpr int64_t kReach = 2 * kBlocksPerSecond;

// In seconds.
constexpr double kShortPause = 0.25;
constexpr double kLongPause = 0.8;
constexpr double kMargin = 0.4;
// A clip this short may be one word with no quiet around it to rise above.
constexpr double kTrimmedClip = 0.6;
// Rounding to 16 bits flickers at up to this level. Other audio may be far quieter and still clear.
constexpr float kRoundingLevel = 0.1F;
constexpr float kRange = 1e-7F;  // Nothing is heard 70 dB below earlier sound.
constexpr float kLeastLevel = 1e-10F;

static_assert(2 * kMargin <= kLongPause);

}  // namespace

VadSegmenter::VadSegmenter(int sample_rate, int step, double longest_seconds)
    : rate_(sample_rate),
      step_(step),
      block_size_(std::max(1, sample_rate / kBlocksPerSecond)),
      longest_(std::max<int64_t>(Samples(longest_seconds), 8 * int64_t{step})) {}

// Measures the band from 200 to 2000 Hz, where voices are stronger than hum and hiss.
void VadSegmenter::Measure(std::span<const float> samples) {
  const auto gain = [&](float hertz) {
    return 1 - std::exp(-2 * std::numbers::pi_v<float> * hertz / rate_);
  };
  const float slow = gain(200);
  const float fast = gain(2000);
  auto [rumble, more_rumble, band] = filter_;
  float energy = block_energy_;
  // The tiny tone keeps digital silence from filling the filters with slow denormal numbers.
  float tone = 1e-9F;
  for (float sample : samples) {
    is_whole_ &= IsWhole(sample);
    sample += tone = -tone;
    sample -= rumble += slow * (sample - rumble);
    sample -= more_rumble += slow * (sample - more_rumble);
    band += fast * (sample - band);
    energy += band * band;
    if (++block_fill_ < block_size_) continue;
    recent_[(first_level_ + levels_.size()) % recent_.size()] = energy / block_size_;
    const size_t count = std::min(first_level_ + levels_.size() + 1, recent_.size());
    levels_.push_back(kLeastLevel + std::accumulate(recent_.begin(), recent_.end(), 0.0F) / count);
    loudest_ = std::max(loudest_, levels_.back());
    floors_.push_back(is_whole_ || was_rounded_
                          ? kRoundingLevel
                          : std::clamp(loudest_ * kRange, kLeastLevel, kRoundingLevel));
    is_whole_ = true;
    energy = 0;
    block_fill_ = 0;
  }
  filter_ = {rumble, more_rumble, band};
  block_energy_ = energy;
}

bool VadSegmenter::IsSpeech(int64_t block) const {
  // The first levels are means of too few blocks to be steady.
  const int64_t first = std::max<int64_t>(first_level_, std::ssize(recent_) - 1);
  const int64_t end = first_level_ + std::ssize(levels_);
  if (block < first) return false;
  const float floor = floors_[block - first_level_];
  const float limit = (levels_[block - first_level_] + floor) / kRise - floor;
  const auto dips = [&](int64_t from, int64_t to) {
    return std::any_of(levels_.begin() + (std::max(from, first) - first_level_),
                       levels_.begin() + (std::min(to, end) - first_level_),
                       [&](float level) { return level < limit; });
  };
  // A recording may start or end in the middle of speech.
  const bool before = dips(block - kReach, block);
  if (!before && block >= kReach) return false;
  return dips(block, block + kReach) || (before && block + kReach > end);
}

bool VadSegmenter::IsTrimmedClip() const {
  constexpr float kAboveDither = 4;
  if (judged_ > 0 || std::ssize(samples_) > Samples(kTrimmedClip)) return false;
  for (size_t i = 0; i < levels_.size(); ++i) {
    if (levels_[i] > kAboveDither * floors_[i]) return true;
  }
  return false;
}

SpeechSegment VadSegmenter::Take(int64_t end, bool continues) const {
  const int64_t start = (start_ + step_ - 1) / step_ * step_;
  const int64_t last = std::min(end - first_sample_, std::ssize(samples_));
  return {start,
          {samples_.begin() + std::min(start - first_sample_, last), samples_.begin() + last},
          continues};
}

void VadSegmenter::Advance(bool speech, std::vector<SpeechSegment>& segments) {
  const int64_t now = ++judged_ * block_size_;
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
  Measure(samples);
  std::vector<SpeechSegment> segments;
  if (samples.empty() && IsTrimmedClip()) {
    segments.push_back({0, std::exchange(samples_, {})});
    levels_.clear();
    floors_.clear();
    return segments;
  }
  const int64_t ready = first_level_ + std::ssize(levels_) - (samples.empty() ? 0 : kReach);
  while (judged_ < ready) Advance(IsSpeech(judged_), segments);
  if (samples.empty() && speech_end_ > start_) {
    segments.push_back(Take(speech_end_ + Samples(kMargin), false));
    speech_end_ = start_;
  }
  samples_.erase(samples_.begin(), samples_.begin() + (start_ - first_sample_));
  first_sample_ = start_;
  const int64_t stale = std::max<int64_t>(0, judged_ - kReach - first_level_);
  levels_.erase(levels_.begin(), levels_.begin() + stale);
  floors_.erase(floors_.begin(), floors_.begin() + stale);
  first_level_ += stale;
  return segments;
}

}  // namespace hearken
