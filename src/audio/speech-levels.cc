#include "audio/speech-levels.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "audio/audio.h"

namespace hearken {
namespace {

constexpr float kRise = 3.16F;
// Rounding to 16 bits flickers at up to this level. Other audio may be far quieter and still clear.
constexpr float kRoundingLevel = 0.1F;
constexpr float kRange = 1e-7F;  // Sound 70 dB below earlier sound counts as silence.
constexpr float kLeastLevel = 1e-10F;
constexpr float kSilentSample = 1e-3F;  // A resampler leaves zeros below this.

}  // namespace

SpeechLevels::SpeechLevels(int sample_rate, bool bridges_dropouts)
    : rate_(sample_rate),
      block_size_(std::max(1, sample_rate / kBlocksPerSecond)),
      bridged_blocks_(bridges_dropouts ? kBlocksPerSecond / 5 : 0) {}

// Measures the band from 200 to 2000 Hz, where voices are stronger than hum and hiss.
void SpeechLevels::Measure(std::span<const float> samples) {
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
    is_silent_ &= std::abs(sample) < kSilentSample;
    sample += tone = -tone;
    sample -= rumble += slow * (sample - rumble);
    sample -= more_rumble += slow * (sample - more_rumble);
    band += fast * (sample - band);
    energy += band * band;
    if (++block_fill_ < block_size_) continue;
    silent_blocks_ =
        std::exchange(is_silent_, true) ? std::min(silent_blocks_, bridged_blocks_) + 1 : 0;
    if (silent_blocks_ == 0 || silent_blocks_ > bridged_blocks_)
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

bool SpeechLevels::RisesAbove(int64_t block, int64_t from, int64_t to) const {
  // The first levels are means of too few blocks to be steady.
  const int64_t first = std::max<int64_t>(first_level_, std::ssize(recent_) - 1);
  from = std::max(from, first);
  to = std::min(to, blocks());
  if (block < first || from >= to) return false;
  const float floor = floors_[block - first_level_];
  const float limit = (levels_[block - first_level_] + floor) / kRise - floor;
  return std::any_of(levels_.begin() + (from - first_level_), levels_.begin() + (to - first_level_),
                     [&](float level) { return level < limit; });
}

bool SpeechLevels::IsTrimmedClip() const {
  constexpr double kLongest = 0.6;  // Seconds.
  constexpr float kAboveDither = 4;
  if (blocks() * block_size_ + block_fill_ > static_cast<int64_t>(kLongest * rate_)) return false;
  for (size_t i = 0; i < levels_.size(); ++i) {
    if (levels_[i] > kAboveDither * floors_[i]) return true;
  }
  return false;
}

void SpeechLevels::MoveOn(int64_t block) {
  const int64_t stale = std::max<int64_t>(0, block - kReach - first_level_);
  levels_.erase(levels_.begin(), levels_.begin() + stale);
  floors_.erase(floors_.begin(), floors_.begin() + stale);
  first_level_ += stale;
}

}  // namespace hearken
