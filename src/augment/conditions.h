#pragma once
#include <span>
#include <string_view>
#include <vector>

#include "augment/signal.h"

namespace hearken {

// Fixed changes to test audio, which show how robust a model is.
enum class Condition {
  kClean,
  kZeros,
  kFaintNoise,
  kQuiet,
  kInARow,
  kUnequalLevels,
  kWhiteNoise,
  kBabble,
  kReverberation,
  kTelephone,
  kMusic,
  kClicks,
  kNoise
};
inline constexpr int kConditionCount = static_cast<int>(Condition::kNoise) + 1;

std::string_view DescribeCondition(Condition condition);
inline bool HasSpeech(Condition condition) { return condition < Condition::kMusic; }

struct TestRecording {
  Samples samples;
  std::vector<size_t> utterances;  // Those that are said in it, in order.
};

// Each utterance occurs once, unless the condition has no speech; then there is a minute of sound.
// The same arguments always give the same recordings.
std::vector<TestRecording> ApplyCondition(Condition condition, std::span<const Samples> utterances,
                                          int rate);

}  // namespace hearken
