#pragma once
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace hearken {

// Band-limited conversion of one channel between rates in Hz, with no delay. To make audio play
// `speed` times faster, pitch included, multiply `from_rate` by `speed`.
std::vector<float> Resample(std::span<const float> samples, double from_rate, double to_rate);

// Converts one channel between rates, block by block and with no delay.
class StreamResampler {
 public:
  StreamResampler(int from_rate, int to_rate);

  // An empty block is the last, and brings out what was held back. Throws Error for samples that
  // are NaN or absurdly large.
  std::vector<float> Convert(std::span<const float> block);

 private:
  double ratio_;
  std::shared_ptr<void> soxr_;  // Null if the rates are equal.
};

// Weights for the samples from `first` on.
struct Taps {
  int first = 0;
  std::vector<float> weights;
};

// A low-pass filter: a sinc under a Hann window.
struct SincKernel {
  double cutoff;  // Hz.
  int zeros;      // Of the sinc, on each side of its peak.

  double reach() const { return zeros / (2 * cutoff); }  // Seconds on each side.

  // What interpolates a signal of `rate` Hz at `time` seconds after its sample 0.
  Taps At(double time, double rate) const;
};

// Conversion with a chosen filter, where the values must be those of a published method. The
// signal is taken to be zero beyond its ends.
class SincResampler {
 public:
  // Throws Error if the rates are absurdly far apart.
  SincResampler(int from_rate, int to_rate, SincKernel kernel);

  // Gives a sample for each instant that lies within the input.
  std::vector<float> Apply(std::span<const float> samples) const;

  // How many outputs the first `count` samples of a longer signal settle.
  int64_t NumSettled(int64_t count) const;

 private:
  int from_rate_;
  SincKernel kernel_;
  // The shortest stretch of time that is a whole number of samples at both rates.
  int period_in_;
  int period_out_;
};

}  // namespace hearken
