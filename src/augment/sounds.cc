#include "augment/sounds.h"

#include <algorithm>
#include <array>
#include <numbers>

namespace hearken {
namespace {

constexpr double kTwoPi = 2 * std::numbers::pi;

Samples WithUnitPower(Samples samples) {
  if (const double power = MeanPower(samples); power > 1e-20)
    Scale(static_cast<float>(1 / std::sqrt(power)), samples);
  return samples;
}

// One period of a tone, with random harmonics.
class Timbre {
 public:
  enum class Kind { kAny, kBright };

  Timbre(int most_harmonics, Random& random, Kind kind = Kind::kAny) {
    static const std::array<float, kSize> kSine = [] {
      std::array<float, kSize> sine{};
      for (int i = 0; i < kSize; ++i) sine[i] = static_cast<float>(std::sin(kTwoPi * i / kSize));
      return sine;
    }();
    const bool is_bright = kind == Kind::kBright;
    const int most = std::clamp(most_harmonics, 1, 40);
    const int harmonics =
        static_cast<int>(LogUniform(is_bright ? std::min(12, most) : 1, most + 1, random));
    const double slope = is_bright ? random.Uniform(0, 1) : random.Uniform(0.3, 2);
    const double roughness = random.Uniform(0, 12);
    const int stride = Chance(0.2, random) ? 2 : 1;
    for (int harmonic = 1; harmonic <= harmonics; harmonic += stride) {
      const auto gain = static_cast<float>(std::pow(harmonic, -slope) *
                                           Gain(random.Uniform(-roughness, roughness)));
      const int phase = random.Below(kSize);
      for (int i = 0; i <= kSize; ++i) table_[i] += gain * kSine[(harmonic * i + phase) % kSize];
    }
  }

  // Adds the tone. `shape` gives its frequency, as a share of the rate, and its gain at a sample.
  template <typename Shape>
  void Play(std::span<float> target, const Shape& shape) const {
    constexpr size_t kBlock = 64;
    uint32_t phase = 0;
    float gain = shape(0).second;
    for (size_t at = 0; at < target.size(); at += kBlock) {
      const auto [frequency, next_gain] = shape(at + kBlock);
      const auto step = static_cast<uint32_t>(std::min(frequency, 0.5) * 0x1p32);
      const float ramp = (next_gain - gain) / kBlock;
      for (float& sample : target.subspan(at, std::min(kBlock, target.size() - at))) {
        const uint32_t index = (phase += step) >> (32 - kBits);
        const float part = static_cast<float>(phase << kBits >> 8) * 0x1p-24F;
        sample += (gain += ramp) * (table_[index] + part * (table_[index + 1] - table_[index]));
      }
    }
  }

 private:
  static constexpr int kBits = 10;
  static constexpr int kSize = 1 << kBits;
  std::array<float, kSize + 1> table_{};
};

void AddInstrument(double beat, int rate, Random& random, std::span<float> target) {
  // A plucked string is the instrument most like a vowel: it has a voice's pitch, and many
  // harmonics that differ from note to note and die away first.
  const bool is_string = Chance(0.5, random);
  const double lowest =
      (is_string ? LogUniform(70, 300, random) : LogUniform(50, 900, random)) / rate;
  const Timbre timbre(static_cast<int>(0.2 / lowest), random);
  const double dulling = LogUniform(0.03, 0.5, random) * rate;
  const double attack = LogUniform(0.002, 0.15, random) * rate;
  const double decay = (Chance(0.6, random) ? LogUniform(0.06, 1, random) : 100) * rate;
  const double release = LogUniform(0.005, 0.2, random) * rate;
  const double vibrato = Chance(0.3, random) ? random.Uniform(0, 0.03) : 0;
  const double vibrato_rate = kTwoPi * random.Uniform(4, 7) / rate;
  const double held_share = std::min(random.Uniform(0.4, 1.4), 1.0);
  const double note = beat * (1 << random.Below(3));
  const int chord = Chance(0.3, random) ? 3 : 1;
  const float level = Gain(random.Uniform(-12, 0));
  bool has_begun = false;
  for (double start = random.Uniform(0, 0.1) * rate; start < static_cast<double>(target.size());) {
    const double length = note * (Chance(0.25, random) ? 2 : 1);
    const double held = length * held_share;
    const std::span<float> rest = target.subspan(static_cast<size_t>(start));
    start += length;
    if (has_begun && Chance(0.1, random)) continue;
    has_begun = true;
    const float gain = level * Gain(random.Uniform(-6, 0));
    int semitones = random.Below(15);
    for (int voice = 0; voice < chord; ++voice, semitones += 3 + random.Below(3)) {
      const double frequency = lowest * std::exp2(semitones / 12.0);
      const auto play = [&](const Timbre& tone, double fading) {
        tone.Play(rest.first(std::min(rest.size(), static_cast<size_t>(held + release))),
                  [&](size_t at) {
                    const auto time = static_cast<double>(at);
                    const double edge =
                        std::clamp(std::min(time / attack, 1 + (held - time) / release), 0.0, 1.0);
                    return std::pair(frequency * (1 + vibrato * std::sin(vibrato_rate * time)),
                                     static_cast<float>(gain * edge * std::exp(-time / fading)));
                  });
      };
      play(timbre, decay);
      if (is_string) {
        play(Timbre(static_cast<int>(0.45 / frequency), random, Timbre::Kind::kBright),
             std::min(decay, dulling));
      }
    }
  }
}

// Noise that dies away, perhaps ringing.
Samples Strike(int rate, Random& random) {
  const double decay = LogUniform(0.0001, 0.08, random) * rate;
  Samples samples = WhiteNoise(static_cast<size_t>(7 * decay) + SampleCount(0.03, rate), random);
  const auto factor = static_cast<float>(std::exp(-1 / decay));
  float gain = 1;
  for (float& sample : samples) sample *= gain = gain > 1e-6F ? gain * factor : 0;
  if (Chance(0.7, random))
    Biquad::BandPass(LogUniform(60.0 / rate, 0.4, random), LogUniform(0.5, 20, random))
        .Apply(samples);
  return WithUnitPower(std::move(samples));
}

// `jitter` is from 0, for a steady beat, to 1.
void AddStrikes(double interval, double jitter, float level, int rate, Random& random,
                std::span<float> target) {
  const std::array strikes{Strike(rate, random), Strike(rate, random), Strike(rate, random)};
  const int kinds = 1 + random.Below(3);
  const auto length = static_cast<double>(target.size());
  for (double at = random.Uniform(0, std::min(interval, length / 2)); at < length;
       at += interval * (1 + jitter * random.Uniform(-0.9, 0.9))) {
    MixInto(strikes[random.Below(kinds)], level * Gain(random.Uniform(-12, 0) * jitter),
            target.subspan(static_cast<size_t>(at)));
  }
}

Samples Siren(size_t length, int rate, Random& random) {
  const double centre = LogUniform(150, 2500, random) / rate;
  const double octaves = random.Uniform(0, 1);
  const double speed = kTwoPi * LogUniform(0.2, 8, random) / rate;
  const double beeps = Chance(0.5, random) ? kTwoPi * LogUniform(0.7, 8, random) / rate : 0;
  Samples samples(length);
  Timbre(static_cast<int>(0.2 / centre), random).Play(samples, [&](size_t at) {
    const auto time = static_cast<double>(at);
    return std::pair(centre * std::exp2(octaves * std::sin(speed * time)),
                     std::sin(beeps * time) >= 0 ? 1.0F : 0.0F);
  });
  return WithUnitPower(std::move(samples));
}

}  // namespace

// The values are uniform. A frame's spectrum sums hundreds of them, and is that of Gaussian noise.
Samples WhiteNoise(size_t length, Random& random) {
  constexpr float kScale = std::numbers::sqrt3_v<float> / 32768;
  Samples samples((length + 3) / 4 * 4);
  for (size_t i = 0; i < samples.size(); i += 4) {
    const uint64_t bits = random.Next();
    for (size_t part = 0; part < 4; ++part)
      samples[i + part] = kScale * static_cast<int16_t>(bits >> (16 * part));
  }
  samples.resize(length);
  return samples;
}

Samples ColouredNoise(size_t length, int rate, Random& random) {
  Samples samples = WhiteNoise(length, random);
  if (Chance(0.3, random)) return samples;
  const double corner = LogUniform(40.0 / rate, 0.4, random);
  // A low Q gives a gentle slope, as of pink or brown noise.
  const Biquad filter = Chance(0.6, random)   ? Biquad::LowPass(corner, LogUniform(0.05, 1, random))
                        : Chance(0.7, random) ? Biquad::BandPass(corner, LogUniform(0.2, 5, random))
                                              : Biquad::HighPass(corner, 0.7);
  filter.Apply(samples);
  samples = WithUnitPower(std::move(samples));
  MixInto(WhiteNoise(length, random), Gain(random.Uniform(-40, -5)), samples);
  if (Chance(0.1, random)) {
    const std::pair hum(random.Uniform(48, 125) / rate, Gain(random.Uniform(-10, 5)));
    Timbre(20, random).Play(samples, [&](size_t) { return hum; });
  }
  return WithUnitPower(std::move(samples));
}

Samples SwellingNoise(size_t length, int rate, Random& random) {
  Samples samples = ColouredNoise(length, rate, random);
  const double pace = LogUniform(0.05, 0.8, random) * rate;
  const double depth = random.Uniform(6, 60);
  const double edge_share = LogUniform(0.02, 1, random);
  float gain = 0;
  for (size_t at = 0; at < length;) {
    const size_t count = 1 + static_cast<size_t>(pace * random.Uniform(0.3, 1.7));
    const size_t edge = 1 + static_cast<size_t>(static_cast<double>(count) * edge_share);
    const float ramp = (Gain(-depth * random.Uniform()) - gain) / static_cast<float>(edge);
    for (size_t i = 0; i < count && at < length; ++i) samples[at++] *= gain += i < edge ? ramp : 0;
  }
  return WithUnitPower(std::move(samples));
}

Samples Music(size_t length, int rate, Random& random) {
  Samples samples(length);
  const double beat = LogUniform(0.08, 0.4, random) * rate;
  for (int left = Chance(0.5, random) ? 0 : random.Below(4); left >= 0; --left)
    AddInstrument(beat, rate, random, samples);
  if (Chance(0.4, random)) {
    const auto level =
        static_cast<float>(std::sqrt(MeanPower(samples)) * Gain(random.Uniform(-12, 3)));
    AddStrikes(beat * (1 + random.Below(2)), 0, level, rate, random, samples);
  }
  return WithUnitPower(std::move(samples));
}

Samples Clicks(size_t length, int rate, Random& random) {
  Samples samples(length);
  const double interval = LogUniform(0.04, 1.2, random) * rate;
  AddStrikes(interval, Chance(0.4, random) ? 0 : 1, 1, rate, random, samples);
  return WithUnitPower(std::move(samples));
}

Samples ChangingSound(size_t length, int rate, Random& random) {
  const double kind = random.Uniform();
  return kind < 0.55   ? Music(length, rate, random)
         : kind < 0.75 ? Clicks(length, rate, random)
         : kind < 0.83 ? Siren(length, rate, random)
                       : SwellingNoise(length, rate, random);
}

}  // namespace hearken
