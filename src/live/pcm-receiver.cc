#include "live/pcm-receiver.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "audio/wav.h"
#include "io/media-type.h"

namespace hearken {
namespace {

constexpr size_t kRiffBytes = 12;
constexpr size_t kChunkHeaderBytes = 8;

Error NotRaw() {
  return Error(
      "live audio must be raw 16-bit samples or a plain WAV; convert it with "
      "ffmpeg -i INPUT -f wav -");
}

uint32_t ChunkSize(std::string_view header) {
  uint32_t size = 0;
  std::memcpy(&size, &header[4], sizeof size);
  return size;
}

}  // namespace

void PcmReceiver::ReadStart() {
  if (bytes_.starts_with("RIFF") && bytes_.compare(kChunkHeaderBytes, 4, "WAVE") == 0) {
    riff_left_ = int64_t{ChunkSize(bytes_)} - 4;
    bytes_.erase(0, kRiffBytes);
    state_ = State::kHeader;
    return;
  }
  if (HasAudioSignature(std::string_view{bytes_}.substr(0, kRiffBytes))) throw NotRaw();
  state_ = State::kSamples;
}

// A program that writes to a pipe cannot know the size of the data, so that is believed only where
// the RIFF size leaves room for chunks after it, such as tags.
bool PcmReceiver::ReadChunk() {
  constexpr uint32_t kShortestFormat = 16;
  constexpr uint32_t kLongestFormat = 1024;
  const size_t dropped = std::min(skipped_, bytes_.size());
  bytes_.erase(0, dropped);
  skipped_ -= dropped;
  if (bytes_.size() < kChunkHeaderBytes) return false;
  const uint32_t size = ChunkSize(bytes_);
  if (bytes_.starts_with("data")) {
    if (!header_rate()) throw Error("the WAV header gives no format");
    constexpr int64_t kLongestTrailer = 64 << 20;  // More is a stand-in for an unknown size.
    const int64_t trailer = riff_left_ - int64_t{kChunkHeaderBytes} - size;
    if (size > 0 && trailer > int64_t{kChunkHeaderBytes} && trailer <= kLongestTrailer) {
      data_left_ = size;
      trailer_left_ = trailer;
    }
    bytes_.erase(0, kChunkHeaderBytes);
    state_ = State::kSamples;
    return false;
  }
  if (bytes_.starts_with("fmt ")) {
    if (size < kShortestFormat || size > kLongestFormat) throw Error("the WAV header is damaged");
    if (bytes_.size() < kChunkHeaderBytes + size) return false;
    const std::optional<PcmFormat> format = ParseWavFormat(bytes_.substr(kChunkHeaderBytes, size));
    if (!format) throw NotRaw();
    format_ = *format;
  }
  skipped_ = kChunkHeaderBytes + size + size % 2;
  riff_left_ -= static_cast<int64_t>(skipped_);
  return true;
}

void PcmReceiver::DropTrailer() {
  if (bytes_.size() <= data_left_) return;
  const size_t dropped = std::min(bytes_.size() - data_left_, trailer_left_);
  bytes_.erase(data_left_, dropped);
  trailer_left_ -= dropped;
}

std::vector<float> PcmReceiver::Push(std::string_view bytes) {
  bytes_.append(bytes);
  if (state_ == State::kStart && bytes_.size() >= kRiffBytes) ReadStart();
  while (state_ == State::kHeader && ReadChunk()) {
  }
  if (state_ != State::kSamples) return {};
  DropTrailer();
  std::vector<float> samples;
  format_.Append(bytes_, samples);
  const size_t used = bytes_.size() - bytes_.size() % format_.frame_bytes();
  bytes_.erase(0, used);
  data_left_ -= std::min(data_left_, used);
  const int channels = format_.channels;
  if (channels == 1) return samples;
  std::vector<float> mixed;
  for (auto frame = samples.begin(); frame != samples.end(); frame += channels)
    mixed.push_back(std::accumulate(frame, frame + channels, 0.0F) / static_cast<float>(channels));
  return mixed;
}

}  // namespace hearken
