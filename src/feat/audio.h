#pragma once
#include <cstdint>
#include <string_view>
#include <vector>

#include "io/codec.h"

namespace hearken {

struct Audio {
  // How the data's length compared with what its header said.
  enum class Extent {
    kAsDeclared,
    kCutShort,
    kWholeInput,  // Nothing said where it ends, so all of the input was taken.
  };

  int sample_rate = 0;  // Hz.
  int channels = 1;
  std::vector<float> samples;  // Channels interleaved; full scale is 32768, whatever the encoding.
  Extent extent = Extent::kAsDeclared;

  int64_t length() const { return std::ssize(samples) / channels; }  // Samples in each channel.
  double duration() const { return static_cast<double>(length()) / sample_rate; }  // Seconds.

  // Samples `begin` to `end` - 1 of one channel. Throws Error if there is no such channel.
  Audio Excerpt(int channel, int64_t begin, int64_t end) const;
};

// Reads WAV, FLAC, Ogg, SPHERE and whatever else libsndfile knows, by content, never by name.
// Writes 16-bit WAV.
HEARKEN_DECLARE_CODEC(Audio);

// The policy for audio of doubtful length, read from the table `rspecifier`. A file that is cut
// short gets a warning. In an archive that is an error, since the entries after it are lost.
void CheckExtent(const Audio& audio, std::string_view key, std::string_view rspecifier);

}  // namespace hearken
