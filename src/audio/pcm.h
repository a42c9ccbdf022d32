#pragma once
#include <memory>
#include <optional>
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

// The names are ffmpeg's.
enum class RawEncoding {
  kNone,
  kS16Le,
  kS16Be,
  kS24Le,
  kS24Be,
  kS32Le,
  kS32Be,
  kF32Le,
  kF32Be,
  kF64Le,
  kF64Be,
  kS8,
  kU8,
  kMuLaw,
  kALaw
};
constexpr std::string_view EnumNames(RawEncoding) {
  return "none s16le s16be s24le s24be s32le s32be f32le f32be f64le f64be s8 u8 mulaw alaw";
}

// How to read audio that has no header.
struct RawAudioOptions {
  int rate = 0;
  RawEncoding encoding = RawEncoding::kNone;
  int channels = 1;

  void Register(Options& options);

  // Nothing if they were not given. Throws UsageError.
  std::optional<PcmFormat> Format() const;
};

// For samples and nothing else. The input must outlive the decoder.
std::unique_ptr<AudioDecoder> OpenPcm(Input& input, const PcmFormat& format);
std::unique_ptr<AudioDecoder> OpenPcm(FileRange file, const PcmFormat& format);

}  // namespace hearken
