#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "audio/pcm.h"

namespace hearken {

// Turns live bytes, cut anywhere, into one channel of samples. They are 16-bit little-endian mono,
// unless they start with a WAV header.
class PcmReceiver {
 public:
  // With a full scale of 32768. Throws Error for the start of any other kind of audio file.
  std::vector<float> Push(std::string_view bytes);

  // That of the header, once it has been read.
  std::optional<int> header_rate() const {
    return format_.sample_rate > 0 ? std::optional(format_.sample_rate) : std::nullopt;
  }

 private:
  enum class State { kStart, kHeader, kSamples };

  void ReadStart();
  bool ReadChunk();
  void DropTrailer();

  State state_ = State::kStart;
  PcmFormat format_;
  std::string bytes_;
  size_t skipped_ = 0;     // What is still to come of a chunk of the header.
  int64_t riff_left_ = 0;  // What the RIFF size leaves after the chunks so far.
  // Where chunks follow the samples: the bytes of each that are still to come.
  size_t data_left_ = 0;
  size_t trailer_left_ = 0;
};

}  // namespace hearken
