#include "io/media-type.h"

#include <fcntl.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>

#include "base/strings.h"
#include "io/descriptor.h"
#include "io/files.h"

namespace hearken {
namespace {

using namespace std::string_view_literals;

// A question mark stands for any byte.
bool Matches(std::string_view start, std::string_view pattern) {
  return start.size() >= pattern.size() &&
         std::equal(pattern.begin(), pattern.end(), start.begin(),
                    [](char wanted, char found) { return wanted == '?' || wanted == found; });
}

size_t AdtsFrameBytes(std::string_view start) {
  const auto byte = [&](int i) { return static_cast<uint8_t>(start[i]); };
  if (start.size() < 7 || byte(0) != 0xFF || (byte(1) & 0xF6) != 0xF0) return 0;
  return (byte(3) & 3) << 11 | byte(4) << 3 | byte(5) >> 5;
}

// PCM often starts with one header by chance, but not with a chain of them.
bool StartsWithFrames(std::string_view start, size_t (*frame_bytes)(std::string_view)) {
  constexpr size_t kHeaderBytes = 7;
  int frames = 0;
  for (size_t at = 0; at + kHeaderBytes <= start.size() && frames < 4; ++frames) {
    const size_t size = frame_bytes(start.substr(at));
    if (size < kHeaderBytes || start[at + 1] != start[1]) return false;
    at += size;
  }
  return frames >= 2;
}

bool StartsTransportStream(std::string_view start) {
  constexpr size_t kPacketBytes = 188;
  for (size_t packet = 0; packet < 8; ++packet) {
    if (start.size() <= packet * kPacketBytes || start[packet * kPacketBytes] != 'G') return false;
  }
  return start.find('\0') != std::string_view::npos;
}

}  // namespace

std::string ExtensionOf(const std::string& path) {
  return AsciiLower(std::filesystem::path(path).extension().string());
}

bool HasAudioExtension(const std::string& path) {
  return std::ranges::count(kAudioExtensions, ExtensionOf(path)) > 0;
}

size_t MpegFrameBytes(std::string_view start) {
  // Kilobits a second (ISO 11172-3 and 13818-3): MPEG-1 layer II, its layer III, and MPEG-2.
  constexpr int kBitRates[3][16] = {
      {0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384, 0},
      {0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0},
      {0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0}};
  constexpr int kSampleRates[3] = {44100, 48000, 32000};
  const auto byte = [&](int i) { return static_cast<uint8_t>(start[i]); };
  if (start.size() < 4 || byte(0) != 0xFF || byte(1) < 0xE0) return 0;
  const int version = byte(1) >> 3 & 3;  // 3 is MPEG-1, 2 is MPEG-2, and 0 is MPEG-2.5.
  const int layer = 4 - (byte(1) >> 1 & 3);
  const int rate_index = byte(2) >> 2 & 3;
  if (version == 1 || (layer != 2 && layer != 3) || rate_index == 3) return 0;
  const int bit_rate = 1000 * kBitRates[version == 3 ? layer - 2 : 2][byte(2) >> 4];
  const int rate = kSampleRates[rate_index] >> (version == 3 ? 0 : version == 2 ? 1 : 2);
  const int samples = layer == 3 && version != 3 ? 576 : 1152;
  return bit_rate == 0 ? 0 : samples / 8 * bit_rate / rate + (byte(2) >> 1 & 1);
}

// Each byte of the size has seven bits.
int64_t Id3Bytes(std::string_view start) {
  constexpr size_t kHeaderBytes = 10;
  if (start.size() < kHeaderBytes || !Matches(start, "ID3?\0"sv) || start[3] < 2 || start[3] > 4)
    return 0;
  int64_t size = 0;
  for (const char byte : start.substr(6, 4)) size = size << 7 | (byte & 0x7F);
  return size + int64_t{kHeaderBytes};
}

bool StartsMpegAudio(std::string_view start) { return StartsWithFrames(start, MpegFrameBytes); }

bool HasAudioSignature(std::string_view start) {
  constexpr std::array kSignatures{"RIFF????WAVE"sv,
                                   "RIFX????WAVE"sv,
                                   "RF64????WAVE"sv,
                                   "BW64????WAVE"sv,
                                   "RIFF????AVI "sv,
                                   "riff\x2E\x91\xCF\x11"sv,
                                   "FORM????AIF"sv,
                                   "caff\0\1"sv,
                                   ".snd\0"sv,
                                   "NIST_1A\n"sv,
                                   "fLaC?\0\0\x22"sv,
                                   "OggS\0"sv,
                                   "ID3\2"sv,
                                   "ID3\3"sv,
                                   "ID3\4"sv,
                                   "\0\0??ftyp"sv,
                                   "\x1A\x45\xDF\xA3"sv,
                                   "\x30\x26\xB2\x75\x8E\x66"sv,
                                   "#!AMR"sv,
                                   "FLV\1"sv,
                                   "wvpk???\0"sv,
                                   "TTA1?\0"sv,
                                   "Creative Voice File\x1A"sv,
                                   "\x7F\xFE\x80\x01"sv,
                                   ".RMF\0"sv,
                                   "nut/multimedia container\0"sv,
                                   "\0\0\1\xBA"sv};
  constexpr std::array kPictures{"????ftyphei"sv, "????ftypavi"sv, "????ftypmif"sv,
                                 "????ftypcrx"sv};
  const auto matches = [&](std::string_view pattern) { return Matches(start, pattern); };
  return (std::ranges::any_of(kSignatures, matches) && std::ranges::none_of(kPictures, matches)) ||
         StartsMpegAudio(start) || StartsWithFrames(start, AdtsFrameBytes) ||
         StartsTransportStream(start);
}

bool IsRecording(const std::string& path) {
  if (!IsRegularFile(path)) return false;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.is_open()) return HasAudioExtension(path);
  std::string start(kSignatureBytes, '\0');
  start.resize(file.ReadAt(0, start.data(), start.size(), path));
  if (HasAudioSignature(start)) return true;
  // Kaldi's binary objects and archives are sometimes named .raw.
  const size_t zero = start.find('\0');
  const bool is_kaldi =
      zero != std::string::npos && start[zero + 1] == 'B' && (zero == 0 || start[zero - 1] == ' ');
  const auto is_binary = [](char c) { return static_cast<uint8_t>(c) < '\t' || c == '\xFF'; };
  return HasAudioExtension(path) && !is_kaldi && std::ranges::any_of(start, is_binary);
}

}  // namespace hearken
