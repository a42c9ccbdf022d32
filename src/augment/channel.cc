#include "augment/channel.h"

#include <algorithm>
#include <numbers>

#include "audio/resample.h"

namespace hearken {
namespace {

// Adds to each sample `gain` times the result `delay` samples earlier.
void FeedBack(size_t delay, float gain, std::span<float> samples) {
  for (size_t at = delay; at < samples.size(); at += delay)
    MixInto(samples.subspan(at - delay, delay), gain, samples.subspan(at));
}

void MixDelayed(const Samples& source, size_t delay, float gain, Samples& target) {
  if (delay < target.size()) MixInto(source, gain, std::span(target).subspan(delay));
}

}  // namespace

// Schroeder's reverberator (1962), combs side by side and then all-pass filters, after some early
// reflections. It costs a small part of a convolution, and no two rooms are alike.
void Reverberate(const Room& room, int rate, Random& random, Samples& samples) {
  constexpr int kReflections = 6;
  constexpr int kCombs = 5;
  constexpr int kAllPasses = 3;
  constexpr float kDiffusion = 0.65F;
  const double power = MeanPower(samples);
  if (power == 0) return;
  const auto draw_delay = [&](double low, double high) {
    return 1 + SampleCount(LogUniform(low, high, random), rate);
  };
  const auto decay = [&](size_t delay) {
    return Gain(-60 * static_cast<double>(delay) / rate / room.rt60);
  };

  Samples reverb(samples.size());
  Samples line;
  for (int i = 0; i < kCombs; ++i) {
    const size_t delay = draw_delay(0.012, 0.05);
    line = samples;
    // An offset keeps the tail in digital silence from reaching slow denormal numbers.
    for (float& sample : line) sample += 1e-12F;
    FeedBack(delay, decay(delay), line);
    MixDelayed(line, delay, i % 2 == 0 ? decay(delay) : -decay(delay), reverb);
  }
  for (int i = 0; i < kAllPasses; ++i) {
    const size_t delay = draw_delay(0.001, 0.007);
    FeedBack(delay, kDiffusion, reverb);
    line = reverb;
    Scale(-kDiffusion, reverb);
    MixDelayed(line, delay, 1, reverb);
  }
  for (int i = 0; i < kReflections; ++i) {
    const size_t delay = draw_delay(0.002, 0.03);
    MixDelayed(samples, delay, static_cast<float>(random.Uniform(-1, 1)) * decay(delay), reverb);
  }
  Tilt(static_cast<float>(random.Uniform(0, 0.9)), reverb);  // Walls take more of the treble.

  const double reverb_power = std::max(MeanPower(reverb), power * 1e-6);
  MixInto(reverb,
          static_cast<float>(std::sqrt(power / reverb_power)) * Gain(-room.direct_to_reverb),
          samples);
  Scale(static_cast<float>(std::sqrt(power / MeanPower(samples))), samples);
}

void LimitBand(double low, int sections, double high, int rate, Samples& samples) {
  for (int i = 0; i < sections; ++i) {
    const double butterworth_q = 0.5 / std::cos(std::numbers::pi * (2 * i + 1) / (4 * sections));
    Biquad::HighPass(std::min(low / rate, 0.2), butterworth_q).Apply(samples);
  }
  if (high >= 0.49 * rate) return;
  const size_t length = samples.size();
  samples = Resample(Resample(samples, rate, 2 * high), 2 * high, rate);
  samples.resize(length);
}

void Tilt(float amount, Samples& samples) { MixDelayed(Samples(samples), 1, amount, samples); }

}  // namespace hearken
