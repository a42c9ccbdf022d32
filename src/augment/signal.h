#pragma once
#include <cmath>
#include <span>
#include <vector>

#include "base/random.h"

namespace hearken {

// One channel, with a full scale of 32768.
using Samples = std::vector<float>;

inline float Gain(double decibels) { return static_cast<float>(std::pow(10, decibels / 20)); }
inline size_t SampleCount(double seconds, int rate) { return static_cast<size_t>(seconds * rate); }
inline bool Chance(double probability, Random& random) { return random.Uniform() < probability; }
// With a uniform logarithm.
inline double LogUniform(double low, double high, Random& random) {
  return low * std::pow(high / low, random.Uniform());
}

double MeanPower(std::span<const float> samples);

void Scale(float gain, std::span<float> samples);

// Adds as much of `source` as fits.
void MixInto(std::span<const float> source, float gain, std::span<float> target);

// Adds the recording from a random place on, again and again, at a mean power of 1.
void AddLooped(const Samples& source, Random& random, std::span<float> target);

// Where an utterance is loud, and how loud.
struct Activity {
  double power = 0;  // Without its pauses.
  // From the first to after the last sample that stands out from a quiet background. With a loud
  // one, which could hide a weak sound, these are the ends.
  size_t begin = 0;
  size_t end = 0;
};
Activity MeasureActivity(std::span<const float> samples, int rate);

// A second-order filter section. Frequencies are shares of the sample rate, below a half.
struct Biquad {
  static Biquad LowPass(double frequency, double q);
  static Biquad HighPass(double frequency, double q);
  static Biquad BandPass(double frequency, double q);

  void Apply(std::span<float> samples) const;

  float b0, b1, b2, a1, a2;
};

}  // namespace hearken
