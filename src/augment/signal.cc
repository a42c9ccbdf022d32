#include "augment/signal.h"

#include <algorithm>
#include <array>
#include <numbers>
#include <optional>
#include <utility>

namespace hearken {
namespace {

// The bilinear transform of (s2 s^2 + s1 s / q + s0) / (s^2 + s / q + 1).
Biquad Transform(double frequency, double q, double s2, double s1, double s0) {
  const double k = std::tan(std::numbers::pi * frequency);
  const auto scaled = [&](double value) { return static_cast<float>(value / (1 + k / q + k * k)); };
  return {scaled(s2 + s1 * k / q + s0 * k * k), scaled(2 * (s0 * k * k - s2)),
          scaled(s2 - s1 * k / q + s0 * k * k), scaled(2 * (k * k - 1)), scaled(1 - k / q + k * k)};
}

// The power of the first difference, in which fricatives count for more and hum for less.
double SlopePower(std::span<const float> samples) {
  Samples slopes(samples.size() - 1);
  for (size_t i = 0; i < slopes.size(); ++i) slopes[i] = samples[i + 1] - samples[i];
  return MeanPower(slopes);
}

// What stands out from the background, unless that is within 30 dB of the loudest block.
std::optional<double> QuietThreshold(const std::vector<double>& powers) {
  const auto [quietest, loudest] = std::ranges::minmax(powers);
  if (quietest * 1000 >= loudest) return std::nullopt;
  return std::clamp(8 * quietest, loudest / 1e5, loudest / 300);
}

}  // namespace

double MeanPower(std::span<const float> samples) {
  constexpr size_t kLanes = 8;
  constexpr size_t kBlock = 1 << 19;  // Over more samples, a sum of floats loses its precision.
  double sum = 0;
  size_t done = 0;
  while (done + kLanes <= samples.size()) {
    std::array<float, kLanes> sums{};
    for (const size_t end = std::min(done + kBlock, samples.size()); done + kLanes <= end;
         done += kLanes) {
      for (size_t i = 0; i < kLanes; ++i) sums[i] += samples[done + i] * samples[done + i];
    }
    for (const float part : sums) sum += part;
  }
  for (const float sample : samples.subspan(done)) sum += sample * sample;
  return sum / static_cast<double>(std::max<size_t>(samples.size(), 1));
}

void Scale(float gain, std::span<float> samples) {
  for (float& sample : samples) sample *= gain;
}

void MixInto(std::span<const float> source, float gain, std::span<float> target) {
  const size_t count = std::min(source.size(), target.size());
  for (size_t i = 0; i < count; ++i) target[i] += gain * source[i];
}

void AddLooped(const Samples& source, Random& random, std::span<float> target) {
  const double power = MeanPower(source);
  if (power == 0) return;
  auto from = static_cast<size_t>(random.Uniform() * static_cast<double>(source.size()));
  for (size_t at = 0; at < target.size(); at += source.size() - std::exchange(from, 0))
    MixInto(std::span(source).subspan(from), static_cast<float>(1 / std::sqrt(power)),
            target.subspan(at));
}

Activity MeasureActivity(std::span<const float> samples, int rate) {
  const size_t block = std::max<size_t>(SampleCount(0.02, rate), 2);
  std::vector<double> powers;
  std::vector<double> slopes;
  for (size_t at = 0; at + block <= samples.size(); at += block) {
    powers.push_back(MeanPower(samples.subspan(at, block)));
    slopes.push_back(SlopePower(samples.subspan(at, block)));
  }
  Activity activity{MeanPower(samples), 0, samples.size()};
  if (powers.empty() || activity.power == 0) return activity;

  const double least_active = activity.power / 30;
  double sum = 0;
  int count = 0;
  for (const double power : powers) {
    sum += power >= least_active ? power : 0;
    count += power >= least_active ? 1 : 0;
  }
  if (count > 0) activity.power = sum / count;

  // A nasal shows in the power, and a fricative in the slope.
  const std::optional<double> by_power = QuietThreshold(powers);
  const std::optional<double> by_slope = QuietThreshold(slopes);
  if (!by_power || !by_slope) return activity;
  const auto stands_out = [&](size_t i) { return powers[i] > *by_power || slopes[i] > *by_slope; };
  for (size_t i = 0; !stands_out(i); ++i) activity.begin += block;
  for (size_t i = powers.size() - 1; !stands_out(i); --i) activity.end -= block;
  return activity;
}

Biquad Biquad::LowPass(double frequency, double q) { return Transform(frequency, q, 0, 0, 1); }
Biquad Biquad::HighPass(double frequency, double q) { return Transform(frequency, q, 1, 0, 0); }
Biquad Biquad::BandPass(double frequency, double q) { return Transform(frequency, q, 0, 1, 0); }

void Biquad::Apply(std::span<float> samples) const {
  // Keeps digital silence from filling the filter with slow denormal numbers.
  constexpr float kBias = 1e-12F;
  const Biquad c = *this;
  float x1 = 0;
  float x2 = 0;
  float y1 = 0;
  float y2 = 0;
  for (float& sample : samples) {
    const float y = (c.b0 * sample + c.b1 * x1 + c.b2 * x2 + kBias - c.a2 * y2) - c.a1 * y1;
    x2 = std::exchange(x1, sample);
    y2 = std::exchange(y1, y);
    sample = y;
  }
}

}  // namespace hearken
