#include "audio/endpointer.h"

#include <algorithm>

namespace hearken {
namespace {

constexpr int64_t kReach = SpeechLevels::kReach;
constexpr double kMargin = SpeechLevels::kMargin;
constexpr int64_t kSteadyBlocks = SpeechLevels::kBlocksPerSecond / 2;
// Ratios of energy to the loudest moment of a segment: 10 and 18 dB.
constexpr float kSteadyShare = 0.1F;
constexpr float kBackgroundShare = 0.016F;
using enum SpeechPiece::Then;

}  // namespace

Endpointer::Endpointer(int sample_rate, int step, double silence, double longest_seconds)
    : rate_(sample_rate),
      step_(step),
      silence_(Samples(silence)),
      longest_(std::max<int64_t>(Samples(longest_seconds), 8 * int64_t{step})),
      levels_(sample_rate, true) {}

// Such speech has nothing before it to rise above, and shows when the level first falls.
bool Endpointer::BeganInSpeech(int64_t block) const {
  if (speech_end_ > 0 || block >= kReach) return false;
  for (int64_t earlier = start_ / levels_.block_size(); earlier < block; ++earlier) {
    if (levels_.RisesAbove(earlier, block, block + 1)) return true;
  }
  return false;
}

// After a mute, or when a fan starts, the room's noise rises above the moments before it. But it is
// steady, and unlike a long vowel it is well below the speech.
void Endpointer::NoteSteadyNoise(int64_t block) {
  const int64_t from = block - kSteadyBlocks;
  if (from * levels_.block_size() < start_) return;
  int64_t highest = from;
  for (int64_t other = from; other <= block; ++other) {
    if (levels_.level(other) > levels_.level(highest)) highest = other;
  }
  if (levels_.level(highest) > kSteadyShare * loudest_ ||
      levels_.RisesAbove(highest, from, block + 1))
    return;
  floor_from_ = from;
  speech_end_ = std::min(speech_end_, from * levels_.block_size());
}

// The background may be a quieter speaker, so this is the likeliest place between two words.
int64_t Endpointer::FindQuietCut(int64_t block) const {
  constexpr int64_t kWithin = 30;
  constexpr int64_t kLag = 4;  // Of a level behind its sound.
  int64_t lowest = block;
  for (int64_t other = std::max(block - kWithin, loud_end_ / levels_.block_size() + kLag);
       other < block; ++other) {
    if (levels_.level(other) < levels_.level(lowest)) lowest = other;
  }
  return (lowest - kLag) * levels_.block_size() / step_ * step_;
}

int64_t Endpointer::NeededPause(int64_t now) const {
  const int64_t length = now - start_;
  if (length < longest_ / 2) return silence_;
  return std::min(silence_, Samples(length < longest_ * 3 / 4 ? 0.25 : 0.15));
}

SpeechPiece Endpointer::Take(int64_t to, SpeechPiece::Then then) {
  const int64_t from = given_;
  given_ = std::max(from, to);
  const auto at = [&](int64_t sample) {
    return samples_.begin() + std::min(sample - first_sample_, std::ssize(samples_));
  };
  return {from, {at(from), at(given_)}, then};
}

void Endpointer::Close(int64_t now, int64_t end, std::vector<SpeechPiece>& pieces) {
  pieces.push_back(Take(now, kEnds));
  pieces.back().end = start_ = std::max(end, start_);
  is_open_ = false;
}

void Endpointer::Advance(std::vector<SpeechPiece>& pieces) {
  const int64_t block = judged_++;
  const int64_t now = judged_ * levels_.block_size();
  if (now <= start_) return;
  const bool is_speech = levels_.RisesAbove(block, std::max(block - kReach, floor_from_), block) ||
                         BeganInSpeech(block);
  if (!is_open_) {
    if (speech_end_ > 0 || block >= kReach) start_ = std::max(start_, now - Samples(kMargin));
    if (!is_speech) return;
    is_open_ = true;
    given_ = start_ = (start_ + step_ - 1) / step_ * step_;
    overlong_at_ = start_ + longest_;
    loudest_ = 0;
  }
  loudest_ = std::max(loudest_, levels_.level(block));
  if (levels_.level(block) >= kBackgroundShare * loudest_) loud_end_ = now;
  if (is_speech) speech_end_ = now;
  if (is_speech) NoteSteadyNoise(block);
  if (const int64_t pause = now - speech_end_; pause >= NeededPause(now)) {
    Close(now, (speech_end_ + std::min(pause / 2, Samples(kMargin))) / step_ * step_, pieces);
  } else if (now - loud_end_ >= std::max(silence_, Samples(kUsualSilence)) &&
             now - speech_end_ < Samples(kMargin)) {
    Close(now, FindQuietCut(block), pieces);
  } else if (now >= overlong_at_) {
    pieces.push_back(Take(now, kOverlong));
    overlong_at_ = now + longest_ * 4 / 5;
  }
}

std::vector<SpeechPiece> Endpointer::Push(std::span<const float> samples) {
  samples_.insert(samples_.end(), samples.begin(), samples.end());
  levels_.Measure(samples);
  std::vector<SpeechPiece> pieces;
  while (judged_ < levels_.blocks()) Advance(pieces);
  const int64_t now = judged_ * levels_.block_size();
  if (is_open_ && now > given_) pieces.push_back(Take(now, kGoesOn));

  // The next segment starts no sooner than the speech of this one proves to end.
  const int64_t earliest_end = std::min(speech_end_, now - kSteadyBlocks * levels_.block_size());
  const int64_t needed = std::min(now, is_open_ ? earliest_end / step_ * step_ : start_);
  if (needed > first_sample_) {
    samples_.erase(samples_.begin(), samples_.begin() + (needed - first_sample_));
    first_sample_ = needed;
  }
  levels_.MoveOn(judged_);
  return pieces;
}

std::vector<SpeechPiece> Endpointer::Cut() {
  const int64_t now = first_sample_ + std::ssize(samples_);
  std::vector<SpeechPiece> pieces;
  if (start_ == 0 && levels_.IsTrimmedClip()) {
    is_open_ = true;
    speech_end_ = now;
  }
  if (is_open_) Close(now, std::min(now, speech_end_ + Samples(kMargin)), pieces);
  start_ = std::max(start_, now);
  return pieces;
}

}  // namespace hearken
