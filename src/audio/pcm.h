#pragma once
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "audio/audio-decoder.h"
#include "audio/file-range.h"
#include "base/options.h"

namespace hearken {

// Samples of a fixed size, with the channels interleaved.
struct PcmFormat {
  enum class Coding { kSigned, kUnsigned, kFloat, kMuLaw, kALaw };

  int sample_rate = 0;
  int channels = 1;
  Coding coding = Coding::kSigned;
  int sample_bytes = 2;
  bool big_endian = false;

  bool operator==(const PcmFormat&) const = default;
  int frame_bytes() const { return channels * sample_bytes; }
  int block_bytes() const { return kBlockValues / channels * frame_bytes(); }

  // Bytes after the last whole frame are left out.
  Audio Decode(std::string_view bytes) const;
  void Append(std::string_view bytes, std::vector<float>& samples) const;
};

// How to read audio that has no header.
struct RawAudioOptions {
  int rate = 0;
  std::string encoding;
  int channels = 1;

  void Register(Options& options);

  // Nothing if they were not given. Throws UsageError.
  std::optional<PcmFormat> Format() const;
};

// For samples and nothing else. The input must outlive the decoder.
std::unique_ptr<AudioDecoder> OpenPcm(Input& input, const PcmFormat& format);
std::unique_ptr<AudioDecoder> OpenPcm(FileRange file, const PcmFormat& format);

}  // namespace hearken
