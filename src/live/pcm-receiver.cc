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

}  // namespace

void PcmReceiver::ReadStart() {
  if (bytes_.starts_with("RIFF") && bytes_.compare(kChunkHeaderBytes, 4, "WAVE") == 0) {
    bytes_.erase(0, kRiffBytes);
    state_ = State::kHeader;
    return;
  }
  if (HasAudioSignature(std::string_view{bytes_}.substr(0, kRiffBytes))) throw NotRaw();
  state_ = State::kSamples;
}

// The size of the data is not used, as a program that writes to a pipe cannot know it.
bool PcmReceiver::ReadChunk() {
  constexpr uint32_t kShortestFormat = 16;
  constexpr uint32_t kLongestFormat = 1024;
  const size_t dropped = std::min(skipped_, bytes_.size());
  bytes_.erase(0, dropped);
  skipped_ -= dropped;
  if (bytes_.size() < kChunkHeaderBytes) return false;
  uint32_t size = 0;
  std::memcpy(&size, &bytes_[4], sizeof size);
  if (bytes_.starts_with("data")) {
    if (!header_rate()) throw Error("the WAV header gives no format");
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
  return true;
}

std::vector<float> PcmReceiver::Push(std::string_view bytes) {
  bytes_.append(bytes);
  if (state_ == State::kStart && bytes_.size() >= kRiffBytes) ReadStart();
  while (state_ == State::kHeader && ReadChunk()) {
  }
  if (state_ != State::kSamples) return {};
  std::vector<float> samples;
  format_.Append(bytes_, samples);
  bytes_.erase(0, bytes_.size() - bytes_.size() % format_.frame_bytes());
  const int channels = format_.channels;
  if (channels == 1) return samples;
  std::vector<float> mixed;
  for (auto frame = samples.begin(); frame != samples.end(); frame += channels)
    mixed.push_back(std::accumulate(frame, frame + channels, 0.0F) / static_cast<float>(channels));
  return mixed;
}

}  // namespace hearken
