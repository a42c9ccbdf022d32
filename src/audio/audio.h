#pragma once
#include <cstdint>
#include <vector>

namespace hearken {

struct Audio {
  int sample_rate = 0;  // Hz.
  int channels = 1;
  std::vector<float> samples;  // Channels interleaved; full scale is 32768, whatever the encoding.
  bool cut_short = false;      // The data ended before its header said it would, or was damaged.

  int64_t length() const { return std::ssize(samples) / channels; }  // Samples in each channel.
  double duration() const { return static_cast<double>(length()) / sample_rate; }  // Seconds.

  // Samples `begin` to `end` - 1 of one channel. Throws Error if there is no such channel.
  Audio Excerpt(int channel, int64_t begin, int64_t end) const;
};

// Not for samples beyond 2^22, which are far above full scale.
inline bool IsWhole(float sample) {
  constexpr float kRounder = 0x1.8p23F;
  return sample + kRounder - kRounder == sample;
}

// Throws Error unless a recording with that many channels has this one.
void RequireChannel(int channel, int channels);

// Throws Error for numbers that only a damaged header gives.
void RequireAudioFormat(int64_t sample_rate, int64_t channels);

}  // namespace hearken
