#include "feat/spectral/framing.h"

#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "base/strings.h"

namespace hearken {
namespace {

constexpr int kMaxFrameSamples = 1 << 16;

int ToSamples(const char* option, float milliseconds, float sample_frequency, int fewest) {
  if (!(sample_frequency >= 1 && sample_frequency <= 1e7)) {
    throw UsageError("--sample-frequency={} must be a rate in Hz, such as 16000", sample_frequency);
  }
  // Rounded down from this very product, as in Kaldi, so that frame counts agree at any rate.
  const double samples = std::floor(sample_frequency * 0.001 * milliseconds);
  if (!(samples >= fewest && samples <= kMaxFrameSamples)) {
    throw UsageError("--{}={} milliseconds is {} samples at {} Hz; it must be from {} to {}",
                     option, milliseconds, samples, sample_frequency, fewest, kMaxFrameSamples);
  }
  return samples;
}

// `angle` goes from 0 to 2 pi across the frame.
double WindowValue(const FrameOptions& options, double angle) {
  const double hann = (1 - std::cos(angle)) / 2;
  switch (options.window_type) {
    case WindowType::kPovey:
      return std::pow(hann, 0.85);
    case WindowType::kHamming:
      return 0.08 + 0.92 * hann;
    case WindowType::kHanning:
      return hann;
    case WindowType::kSine:
      return std::sin(angle / 2);
    case WindowType::kBlackman:
      return hann + (0.5 - options.blackman_coeff) * (std::cos(2 * angle) - 1);
    case WindowType::kRectangular:
      break;
  }
  return 1;
}

}  // namespace

void FrameOptions::Register(Options& options) {
  options.Add("sample-frequency", &sample_frequency, "Sample rate of the audio, in Hz.");
  options.Add("frame-length", &frame_length, "Length of a frame, in milliseconds.");
  options.Add("frame-shift", &frame_shift, "Time from one frame to the next, in milliseconds.");
  options.Add("dither", &dither,
              "Standard deviation of the noise added to the samples, on the 16-bit scale; 0 for "
              "none. The utterance's key is the seed.");
  options.Add("preemphasis-coefficient", &preemphasis,
              "Pre-emphasis: the fraction of the previous sample to subtract from each.");
  options.Add("remove-dc-offset", &remove_dc_offset, "Subtract each frame's mean.");
  options.Add("window-type", &window_type,
              "The window function: povey, hamming, hanning, sine, blackman or rectangular.");
  options.Add("blackman-coeff", &blackman_coeff, "Constant term of the blackman window.");
  options.Add("round-to-power-of-two", &round_to_power_of_two,
              "Pad each frame with zeros to a power of two for the Fourier transform.");
  options.Add("snip-edges", &snip_edges,
              "Keep only frames that lie within the audio; if false, mirror it at its ends.");
}

Framing::Framing(const FrameOptions& options)
    : options_(options),
      length_(ToSamples("frame-length", options.frame_length, options.sample_frequency, 2)),
      shift_(ToSamples("frame-shift", options.frame_shift, options.sample_frequency, 1)),
      fft_size_(options.round_to_power_of_two ? std::bit_ceil<unsigned>(length_) : length_),
      window_(length_) {
  if (!(options.dither >= 0 && options.dither <= 32768)) {
    throw UsageError("--dither={} must be from 0 to 32768", options.dither);
  }
  if (!(options.preemphasis >= 0 && options.preemphasis <= 1)) {
    throw UsageError("--preemphasis-coefficient={} must be from 0 to 1", options.preemphasis);
  }
  if (!(options.blackman_coeff >= 0 && options.blackman_coeff <= 1)) {
    throw UsageError("--blackman-coeff={} must be from 0 to 1", options.blackman_coeff);
  }
  for (int i = 0; i < length_; ++i) {
    window_[i] = WindowValue(options, 2 * std::numbers::pi * i / (length_ - 1));
  }
}

int Framing::NumFrames(int64_t num_samples) const {
  const int64_t span = options_.snip_edges ? num_samples - length_ + shift_  //
                                           : num_samples + shift_ / 2;
  if (span / shift_ > std::numeric_limits<int>::max()) {
    throw Error("{} samples make too many frames; cut the audio into segments", num_samples);
  }
  return span < 0 ? 0 : span / shift_;
}

int64_t Framing::FirstSample(int frame) const {
  return int64_t{frame} * shift_ + (options_.snip_edges ? 0 : shift_ / 2 - length_ / 2);
}

void Framing::CopyFrame(std::span<const float> samples, int frame, float* out) const {
  const int64_t size = std::ssize(samples);
  const int64_t first = FirstSample(frame);
  for (int i = 0; i < length_; ++i) {
    int64_t index = first + i;
    while (index < 0 || index >= size) index = (index < 0 ? 0 : 2 * size) - 1 - index;
    out[i] = samples[index];
  }
}

}  // namespace hearken
