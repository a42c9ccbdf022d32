#include "augment/conditions.h"

#include <algorithm>
#include <array>

#include "augment/channel.h"
#include "augment/sounds.h"

namespace hearken {
namespace {

constexpr std::array<std::string_view, kConditionCount> kDescriptions{
    "As recorded",
    "0.1 to 2 s of zeros at each end",
    "0.1 to 2 s of faint noise at each end",
    "50 dB quieter",
    "Ten in a row, 0.1 to 1 s apart",
    "The same, with every other one 20 dB quieter",
    "White noise at 10 dB SNR",
    "Babble at 10 dB SNR",
    "Reverberation of 0.5 s",
    "Telephone band, 300 to 3400 Hz",
    "Music alone",
    "Clicks alone",
    "Noises alone"};

float Amplitude(const Samples& samples) {
  return static_cast<float>(std::sqrt(MeanPower(samples)));
}

void Pad(float level, int rate, Random& random, Samples& samples) {
  for (const bool at_start : {true, false}) {
    Samples pad = WhiteNoise(SampleCount(random.Uniform(0.1, 2), rate), random);
    Scale(level, pad);
    samples.insert(at_start ? samples.begin() : samples.end(), pad.begin(), pad.end());
  }
}

Samples Babble(std::span<const Samples> utterances, size_t length, Random& random) {
  constexpr int kVoices = 6;
  Samples babble(length);
  for (int voice = 0; voice < kVoices; ++voice)
    AddLooped(utterances[random.Below(static_cast<int>(utterances.size()))], random, babble);
  Scale(1 / std::max(Amplitude(babble), 1e-9F), babble);
  return babble;
}

Samples Change(Condition condition, std::span<const Samples> utterances, size_t index, int rate,
               Random& random) {
  Samples samples = utterances[index];
  const float amplitude = Amplitude(samples);
  switch (condition) {
    case Condition::kZeros:
    case Condition::kFaintNoise:
      Pad(condition == Condition::kZeros ? 0 : amplitude * Gain(-40), rate, random, samples);
      break;
    case Condition::kQuiet:
      Scale(Gain(-50), samples);
      break;
    case Condition::kUnequalLevels:
      Scale(Gain(index % 2 == 0 ? 0 : -20), samples);
      break;
    case Condition::kWhiteNoise:
      MixInto(WhiteNoise(samples.size(), random), amplitude * Gain(-10), samples);
      break;
    case Condition::kBabble:
      MixInto(Babble(utterances, samples.size(), random), amplitude * Gain(-10), samples);
      break;
    case Condition::kReverberation:
      Reverberate({0.5, 3}, rate, random, samples);
      break;
    case Condition::kTelephone:
      LimitBand(300, 4, 3600, rate, samples);
      break;
    default:
      break;
  }
  return samples;
}

std::vector<TestRecording> MakeNonSpeech(Condition condition, int rate, Random& random) {
  constexpr int kRecordings = 12;
  constexpr float kLevel = 1000;
  const size_t length = SampleCount(60.0 / kRecordings, rate);
  std::vector<TestRecording> recordings(kRecordings);
  for (TestRecording& recording : recordings) {
    recording.samples = condition == Condition::kMusic    ? Music(length, rate, random)
                        : condition == Condition::kClicks ? Clicks(length, rate, random)
                                                          : SwellingNoise(length, rate, random);
    Scale(kLevel, recording.samples);
  }
  return recordings;
}

}  // namespace

std::string_view DescribeCondition(Condition condition) {
  return kDescriptions[static_cast<int>(condition)];
}

std::vector<TestRecording> ApplyCondition(Condition condition, std::span<const Samples> utterances,
                                          int rate) {
  constexpr size_t kInARow = 10;
  Random random(DeriveSeed(0, "conditions"));
  if (!HasSpeech(condition)) return MakeNonSpeech(condition, rate, random);
  const bool joins = condition == Condition::kInARow || condition == Condition::kUnequalLevels;
  std::vector<TestRecording> recordings;
  for (size_t i = 0; i < utterances.size(); ++i) {
    if (!joins || i % kInARow == 0) recordings.emplace_back();
    TestRecording& recording = recordings.back();
    if (!recording.utterances.empty())
      recording.samples.resize(recording.samples.size() +
                               SampleCount(random.Uniform(0.1, 1), rate));
    const Samples changed = Change(condition, utterances, i, rate, random);
    recording.samples.insert(recording.samples.end(), changed.begin(), changed.end());
    recording.utterances.push_back(i);
  }
  return recordings;
}

}  // namespace hearken
