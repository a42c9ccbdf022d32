#include "audio/resample.h"

#include <soxr.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "audio/libraries.h"
#include "base/error.h"

namespace hearken {
namespace {

constexpr int kSumsAtOnce = 4;

// A wider ratio comes from a damaged header, and could fill the memory.
void CheckRatio(double from_rate, double to_rate) {
  constexpr double kMaxRatio = 100;
  const double ratio = to_rate / from_rate;
  if (!(ratio >= 1 / kMaxRatio && ratio <= kMaxRatio)) {
    throw Error("cannot resample from {:g} Hz to {:g} Hz: they differ more than {} times",
                from_rate, to_rate, kMaxRatio);
  }
}

int64_t DivideUp(int64_t dividend, int64_t divisor) { return (dividend + divisor - 1) / divisor; }

// The number of weights is a multiple of kSumsAtOnce, which lets the compiler use vectors.
float Filter(std::span<const float> weights, std::span<const float> samples, int64_t first) {
  const int64_t size = std::ssize(weights);
  std::array<float, kSumsAtOnce> sums{};
  if (first >= 0 && first + size <= std::ssize(samples)) {
    const float* window = &samples[first];
    for (int64_t i = 0; i < size; i += kSumsAtOnce) {
      for (int k = 0; k < kSumsAtOnce; ++k) sums[k] += weights[i + k] * window[i + k];
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
  float sum = 0;
  for (int64_t i = std::max<int64_t>(0, -first); i < size && first + i < std::ssize(samples); ++i) {
    sum += weights[i] * samples[first + i];
  }
  return sum;
}

}  // namespace

std::vector<float> Resample(std::span<const float> samples, double from_rate, double to_rate) {
  CheckRatio(from_rate, to_rate);
  std::vector<float> result(std::llround(samples.size() * (to_rate / from_rate)));
  if (result.empty()) return result;
  const soxr_quality_spec_t quality = HEARKEN_LATE(kSoxr, soxr_quality_spec)(SOXR_HQ, 0);
  size_t written = 0;
  const soxr_error_t failure = HEARKEN_LATE(kSoxr, soxr_oneshot)(
      from_rate, to_rate, 1, samples.data(), samples.size(), nullptr, result.data(), result.size(),
      &written, nullptr, &quality, nullptr);
  if (failure != nullptr) {
    throw Error("cannot resample from {:g} Hz to {:g} Hz: {}", from_rate, to_rate, failure);
  }
  result.resize(written);
  return result;
}

StreamResampler::StreamResampler(int from_rate, int to_rate)
    : ratio_(static_cast<double>(to_rate) / from_rate) {
  CheckRatio(from_rate, to_rate);
  if (from_rate == to_rate) return;
  const soxr_quality_spec_t quality = HEARKEN_LATE(kSoxr, soxr_quality_spec)(SOXR_HQ, 0);
  soxr_error_t failure = nullptr;
  soxr_t created =
      HEARKEN_LATE(kSoxr, soxr_create)(from_rate, to_rate, 1, &failure, nullptr, &quality, nullptr);
  if (failure != nullptr) throw Error("cannot resample from {} Hz: {}", from_rate, failure);
  soxr_ = std::shared_ptr<soxr>(created, HEARKEN_LATE(kSoxr, soxr_delete));
}

std::vector<float> StreamResampler::Convert(std::span<const float> block) {
  constexpr float kLoudest = 1e12F;  // Its square, summed over a frame, is still finite.
  if (!std::ranges::all_of(block, [](float sample) { return std::abs(sample) < kLoudest; })) {
    throw Error("the audio holds NaN, infinity or absurdly large samples");
  }
  if (!soxr_) return {block.begin(), block.end()};
  const bool last = block.empty();
  std::vector<float> result;
  for (size_t written = 1; last ? written > 0 : !block.empty();) {
    const size_t have = result.size();
    result.resize(have + static_cast<size_t>(block.size() * ratio_) + 4096);
    size_t taken = 0;
    const soxr_error_t failure = HEARKEN_LATE(kSoxr, soxr_process)(
        static_cast<soxr_t>(soxr_.get()), last ? nullptr : block.data(), block.size(), &taken,
        &result[have], result.size() - have, &written);
    if (failure != nullptr) throw Error("cannot resample: {}", failure);
    result.resize(have + written);
    block = block.subspan(taken);
  }
  return result;
}

Taps SincKernel::At(double time, double rate) const {
  using std::numbers::pi;
  Taps taps;
  taps.first = std::floor((time - reach()) * rate) + 1;
  for (int index = taps.first; index / rate - time < reach(); ++index) {
    const double offset = index / rate - time;
    const double sinc =
        offset == 0 ? 2 * cutoff : std::sin(2 * pi * cutoff * offset) / (pi * offset);
    taps.weights.push_back(sinc * (1 + std::cos(pi * offset / reach())) / 2 / rate);
  }
  return taps;
}

SincResampler::SincResampler(int from_rate, int to_rate, SincKernel kernel)
    : from_rate_(from_rate), kernel_(kernel) {
  CheckRatio(from_rate, to_rate);
  const int divisor = std::gcd(from_rate, to_rate);
  period_in_ = from_rate / divisor;
  period_out_ = to_rate / divisor;
}

std::vector<float> SincResampler::Apply(std::span<const float> samples) const {
  const int64_t count = DivideUp(std::ssize(samples) * period_out_, period_in_);
  std::vector<Taps> phases(std::min<int64_t>(period_out_, count));
  for (int phase = 0; phase < std::ssize(phases); ++phase) {
    Taps& taps = phases[phase];
    taps =
        kernel_.At(static_cast<double>(phase) * period_in_ / period_out_ / from_rate_, from_rate_);
    taps.weights.resize(DivideUp(std::ssize(taps.weights), kSumsAtOnce) * kSumsAtOnce);
  }
  std::vector<float> result(count);
  for (int64_t done = 0, start = 0; done < count; start += period_in_) {
    for (int phase = 0; phase < period_out_ && done < count; ++phase) {
      result[done++] = Filter(phases[phase].weights, samples, start + phases[phase].first);
    }
  }
  return result;
}

int64_t SincResampler::NumSettled(int64_t count) const {
  // In ticks, of which an input sample has period_out_ and an output sample period_in_.
  const int64_t reach = kernel_.reach() * from_rate_ * period_out_;
  return DivideUp(std::max<int64_t>(0, count * period_out_ - reach), period_in_);
}

}  // namespace hearken
