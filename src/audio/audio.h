#pragma once
#include <cstdint>
#include <string_view>
#include <vector>

#include "io/codec.h"

namespace hearken {

struct Audio {
  int sample_rate = 0;  // Hz.
  int channels = 1;
  std::vector<float> samples;  // Channels interleaved; full scale is 32768, whatever the encoding.
  bool cut_short = false;      // The data ended before its header said it would, or was damaged.
  bool from_wav = true;        // Any other format takes up all of its input.

  int64_t length() const { return std::ssize(samples) / channels; }  // Samples in each channel.
  double duration() const { return static_cast<double>(length()) / sample_rate; }  // Seconds.

  // Samples `begin` to `end` - 1 of one channel. Throws Error if there is no such channel.
  Audio Excerpt(int channel, int64_t begin, int64_t end) const;
};

// Reads WAV, FLAC, Ogg, SPHERE and whatever else libsndfile knows, by content, never by name.
// SPHERE compressed with shorten goes through sph2pipe. Writes 16-bit WAV.
HEARKEN_DECLARE_CODEC(Audio);

// The policy for audio read from the table `rspecifier`. A file that is cut short gets a warning.
// In an archive that is an error, as is any format but WAV, since the entries after it are lost.
void CheckExtent(const Audio& audio, std::string_view key, std::string_view rspecifier);

}  // namespace hearken
