#include <algorithm>
#include <numbers>
#include <set>

#include "augment/channel.h"
#include "augment/conditions.h"
#include "augment/sounds.h"
#include "augment/waveform-augmenter.h"
#include "support/test-support.h"

namespace hearken {
namespace {

constexpr int kRate = 16000;

Samples Tone(double hertz, double seconds, float amplitude = 1000) {
  Samples samples(SampleCount(seconds, kRate));
  for (size_t i = 0; i < samples.size(); ++i)
    samples[i] = amplitude * std::sin(2 * std::numbers::pi * hertz * i / kRate);
  return samples;
}

double Decibels(double ratio) { return 10 * std::log10(ratio); }

// Of one frequency, by a plain Fourier sum.
double AmplitudeAt(std::span<const float> samples, double hertz) {
  double real = 0;
  double imaginary = 0;
  for (size_t i = 0; i < samples.size(); ++i) {
    real += samples[i] * std::cos(2 * std::numbers::pi * hertz * i / kRate);
    imaginary += samples[i] * std::sin(2 * std::numbers::pi * hertz * i / kRate);
  }
  return 2 * std::hypot(real, imaginary) / samples.size();
}

// Utterance i is half a second of a tone of its own.
double HertzOf(int utterance) { return 400 + 300 * utterance; }
Recordings Tones() {
  return {8, [](int i) { return Tone(HertzOf(i), 0.5); }};
}

WaveformAugmenter With(float WaveformOptions::*share, Recordings noises = {}) {
  WaveformOptions options = WaveformOptions::None();
  options.*share = 1;
  return {options, std::array{1.0}, kRate, Tones(), std::move(noises)};
}

TEST(Channel, ABandHasAButterworthEdgeAndNothingAboveIt) {
  const auto gain = [](double hertz) {
    Samples samples = Tone(hertz, 1);
    LimitBand(300, 2, 4000, kRate, samples);
    EXPECT_EQ(samples.size(), kRate);
    return Decibels(MeanPower(std::span(samples).subspan(kRate / 4, kRate / 2)) / 5e5);
  };
  const auto warped = [](double hertz) { return std::tan(std::numbers::pi * hertz / kRate); };
  for (const double hertz : {100, 300, 1000, 3400})
    EXPECT_NEAR(gain(hertz), -Decibels(1 + std::pow(warped(300) / warped(hertz), 8)), 0.05)
        << hertz;
  EXPECT_LT(gain(4200), -90);
}

TEST(Channel, ReverberationDecaysAtItsRt60AndHasItsShare) {
  for (const double rt60 : {0.3, 0.8}) {
    Random random(1);
    Samples response(size_t{2} * kRate);
    response[0] = 1000;
    Reverberate({rt60, 6}, kRate, random, response);
    const auto energy_from = [&](double seconds) {
      const auto tail = std::span(response).subspan(SampleCount(seconds, kRate));
      return MeanPower(tail) * tail.size();
    };
    EXPECT_NEAR(Decibels(energy_from(0.1) / energy_from(0.1 + rt60 / 2)), 30, 3);
    EXPECT_NEAR(Decibels(response[0] * response[0] / energy_from(1e-4)), 6, 0.1);
    EXPECT_NEAR(energy_from(0), 1e6, 1e3);
  }
}

TEST(Sounds, HaveUnitPowerAtAnyRateAndLength) {
  for (const int rate : {4000, 8000, 48000}) {
    for (int seed = 0; seed < 40; ++seed) {
      Random random(seed);
      for (const auto make : {ColouredNoise, ChangingSound}) {
        EXPECT_NEAR(MeanPower(make(rate, rate, random)), 1, 0.1) << rate << ' ' << seed;
        for (const size_t length : {0, 1, 70}) EXPECT_TRUE(AllFinite(make(length, rate, random)));
      }
    }
  }
}

TEST(WaveformAugmenter, WithNoSharesOnlyTheSpeedChanges) {
  Random random(1);
  EXPECT_EQ(WaveformAugmenter(WaveformOptions::None(), std::array{1.0}, kRate, Tones(), {})
                .Augment(2, random)
                .samples,
            Tones().read(2));
  const WaveformAugmenter faster(WaveformOptions::None(), std::array{1.25}, kRate, Tones(), {});
  const Samples samples = faster.Augment(2, random).samples;
  EXPECT_EQ(samples.size(), 6400);
  EXPECT_NEAR(AmplitudeAt(samples, 1.25 * HertzOf(2)), 1000, 10);
  EXPECT_FALSE(faster.DrawNonSpeech(random));
}

TEST(WaveformAugmenter, JoinedUtterancesAreListedInTheOrderOfTheirSound) {
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const auto [samples, utterances] = With(&WaveformOptions::join_share).Augment(3, random);
    ASSERT_GT(utterances.size(), 1);
    EXPECT_EQ(utterances[0], 3);
    auto next = samples.begin();
    for (const int utterance : utterances) {
      next = std::find_if(next, samples.end(), [](float sample) { return sample != 0; }) - 1;
      const std::span<const float> own(next, 8000);
      EXPECT_NEAR(AmplitudeAt(own, HertzOf(utterance)) / std::sqrt(2 * MeanPower(own)), 1, 1e-3);
      next += 8000;
    }
    EXPECT_EQ(next, samples.end());
  }
}

TEST(WaveformAugmenter, PaddingAndTrimmingKeepAllTheSpeech) {
  Samples recording(8000, 0.0F);
  const Samples weak = Tone(5000, 0.2, 3);
  const Samples loud = Tone(500, 0.3);
  for (const Samples* part : {&weak, &loud})
    recording.insert(recording.end(), part->begin(), part->end());
  const Samples speech(recording.begin() + 8000, recording.end());
  recording.resize(recording.size() + 8000);
  WaveformOptions options = WaveformOptions::None();
  options.pad_share = 1;
  const WaveformAugmenter augmenter(options, std::array{1.0}, kRate,
                                    {1, [&](int) { return recording; }}, {});
  std::set<size_t> lengths;
  for (int seed = 0; seed < 50; ++seed) {
    Random random(seed);
    const Samples samples = augmenter.Augment(0, random).samples;
    EXPECT_NE(std::search(samples.begin(), samples.end(), speech.begin(), speech.end()),
              samples.end());
    lengths.insert(samples.size());
  }
  EXPECT_LT(*lengths.begin(), recording.size());
  EXPECT_GT(*lengths.rbegin(), recording.size());
}

TEST(WaveformAugmenter, NoiseIsNeverAboveItsLimitAndHalfIsTheUsers) {
  const WaveformAugmenter augmenter =
      With(&WaveformOptions::noise_share, {1, [](int) { return Tone(7000, 0.1); }});
  int own = 0;
  for (int seed = 0; seed < 100; ++seed) {
    Random random(seed);
    Samples noise = augmenter.Augment(0, random).samples;
    MixInto(Tones().read(0), -1, noise);
    const double snr = Decibels(5e5 / MeanPower(noise));
    EXPECT_GT(snr, WaveformOptions().min_snr - 0.5);
    EXPECT_LT(snr, 50);
    own += AmplitudeAt(noise, 7000) > 0.99 * std::sqrt(2 * MeanPower(noise)) ? 1 : 0;
  }
  EXPECT_NEAR(own, 50, 15);
}

TEST(WaveformAugmenter, SilentAndEmptyUtterancesStayFinite) {
  const WaveformAugmenter augmenter({1, 1, 1, 3, 1, 1, 1}, std::array{0.9, 1.1}, 8000,
                                    {3, [](int i) { return Samples(size_t{700} * i); }}, {});
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    EXPECT_TRUE(AllFinite(augmenter.Augment(seed % 3, random).samples));
    EXPECT_TRUE(AllFinite(augmenter.DrawNonSpeech(random).value_or(Samples{NAN})));
  }
}

TEST(Conditions, EachUtteranceOccursOnceAndTheNoiseIsAtTenDecibels) {
  const std::vector<Samples> utterances(13, Tone(500, 0.5));
  for (int index = 0; index < kConditionCount; ++index) {
    const auto condition = static_cast<Condition>(index);
    std::vector<size_t> said;
    for (const TestRecording& recording : ApplyCondition(condition, utterances, kRate))
      said.insert(said.end(), recording.utterances.begin(), recording.utterances.end());
    EXPECT_EQ(said.size(), HasSpeech(condition) ? 13 : 0);
    EXPECT_TRUE(std::ranges::is_sorted(said));
  }
  for (const Condition condition : {Condition::kWhiteNoise, Condition::kBabble}) {
    Samples noise = ApplyCondition(condition, utterances, kRate)[0].samples;
    MixInto(utterances[0], -1, noise);
    EXPECT_NEAR(Decibels(5e5 / MeanPower(noise)), 10, 0.2);
  }
}

TEST(Channel, MeanPowerOfALongRecordingIsAccurate) {
  EXPECT_NEAR(MeanPower(Samples(SampleCount(1800, kRate), 1000)), 1e6, 1e3);
}

}  // namespace
}  // namespace hearken
