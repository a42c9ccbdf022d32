#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/options.h"

namespace hearken {

enum class WindowType { kPovey, kHamming, kHanning, kSine, kBlackman, kRectangular };
constexpr std::string_view EnumNames(WindowType) {
  return "povey hamming hanning sine blackman rectangular";
}

// How audio is cut into frames and prepared for the Fourier transform.
struct FrameOptions {
  float sample_frequency = 16000;  // Hz.
  float frame_length = 25;         // Milliseconds.
  float frame_shift = 10;          // Milliseconds.
  float dither = 1;                // Standard deviation, on the 16-bit scale.
  float preemphasis = 0.97F;
  bool remove_dc_offset = true;
  WindowType window_type = WindowType::kPovey;
  float blackman_coeff = 0.42F;
  bool round_to_power_of_two = true;
  bool snip_edges = true;

  void Register(Options& options);
};

// Checked FrameOptions, in samples.
class Framing {
 public:
  // Throws UsageError.
  explicit Framing(const FrameOptions& options);

  const FrameOptions& options() const { return options_; }
  int length() const { return length_; }
  int shift() const { return shift_; }
  int fft_size() const { return fft_size_; }
  std::span<const float> window() const { return window_; }

  int NumFrames(int64_t num_samples) const;

  // Negative for the first frames when edges are not snipped.
  int64_t FirstSample(int frame) const;

  // Writes length() values. Beyond its ends the audio is mirrored.
  void CopyFrame(std::span<const float> samples, int frame, float* out) const;

 private:
  FrameOptions options_;
  int length_;
  int shift_;
  int fft_size_;
  std::vector<float> window_;
};

}  // namespace hearken
