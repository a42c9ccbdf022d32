#include "audio/wav.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <string>

#include "audio/sound-file.h"
#include "io/limits.h"

namespace hearken {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr int kChunkHeaderBytes = 8;
constexpr uint16_t kPcmTag = 1;
constexpr uint32_t kLongestFormat = 1 << 16;
constexpr int kMostChunks = 1000;  // Before the samples.
constexpr int kMostChannels = 1024;

// The start of a "fmt " chunk.
struct Format {
  uint16_t tag;
  uint16_t channels;
  uint32_t sample_rate;
  uint32_t bytes_per_second;
  uint16_t bytes_per_block;
  uint16_t bits_per_sample;
};
static_assert(sizeof(Format) == 16);

// Programs that write to a pipe put 0 for a size, or a number at or just under 2^31 or 2^32.
bool IsPlaceholder(uint32_t size) {
  return size == 0 || (size >= 0x7FFF0000 && size <= 0x80000024) || size >= 0xFFFF0000;
}

uint32_t SizeField(std::string_view chunk_header) {
  uint32_t size = 0;
  std::memcpy(&size, chunk_header.data() + 4, sizeof size);
  return size;
}

std::string ChunkHeader(std::string_view id, uint32_t size) {
  return std::string(id).append(reinterpret_cast<const char*>(&size), sizeof size);
}

// All that precedes the samples in a WAV with no optional chunks.
std::string WavHeader(std::string format, size_t data_bytes) {
  format.resize(format.size() + format.size() % 2);
  const size_t riff_bytes = 4 + 2 * kChunkHeaderBytes + format.size() + data_bytes;
  if (riff_bytes > std::numeric_limits<uint32_t>::max()) {
    throw Error("a WAV holds at most 4 GiB; cut the audio into shorter pieces");
  }
  return ChunkHeader("RIFF", riff_bytes) + "WAVE" + ChunkHeader("fmt ", format.size()) + format +
         ChunkHeader("data", data_bytes);
}

// False if the input ends first.
bool SkipBytes(Input& input, size_t count) {
  while (count > 0 && input.Peek() != Input::kEnd) {
    const size_t step = std::min(count, input.PeekSome().size());
    input.Skip(step);
    count -= step;
  }
  return count == 0;
}

// A chunk of odd size is followed by a zero, which some programs leave out.
int SkipPadding(Input& input, uint32_t chunk_size) {
  if (chunk_size % 2 == 0 || input.Peek() != 0) return 0;
  input.Get();
  return 1;
}

struct Header {
  std::string format;
  uint32_t data_bytes = 0;
  int64_t trailing_bytes = 0;  // What the RIFF size leaves for after the samples.
};

Header ReadHeader(Input& input) {
  const uint32_t riff_bytes = SizeField(ReadUpTo(input, kChunkHeaderBytes + 4));
  int64_t consumed = 4;
  Header header;
  for (int count = 0;; ++count) {
    if (count > kMostChunks) RefuseExcess(kMostChunks, "chunks before the WAV's samples");
    const std::string chunk = ReadUpTo(input, kChunkHeaderBytes);
    if (chunk.size() < kChunkHeaderBytes) {
      throw Error("the WAV ends before its samples begin; it is cut short or damaged");
    }
    consumed += kChunkHeaderBytes;
    const uint32_t size = SizeField(chunk);
    if (chunk.starts_with("data")) {
      header.data_bytes = size;
      break;
    }
    if (chunk.starts_with("fmt ") && size <= kLongestFormat) {
      header.format = ReadUpTo(input, size);
    } else {
      SkipBytes(input, size);
    }
    consumed += int64_t{size} + SkipPadding(input, size);
  }
  if (header.format.size() < sizeof(Format)) {
    throw Error("the WAV has no whole 'fmt ' chunk before its samples; it is damaged");
  }
  if (!IsPlaceholder(riff_bytes)) header.trailing_bytes = riff_bytes - consumed - header.data_bytes;
  return header;
}

// Some programs overstate the RIFF size, so only what has the shape of a chunk is taken: in an
// archive, the rest is the next key. False if the input ends early.
bool SkipTrailingChunks(Input& input, int64_t bytes) {
  while (bytes >= kChunkHeaderBytes) {
    const std::string_view chunk = input.PeekBytes(kChunkHeaderBytes);
    if (chunk.size() < kChunkHeaderBytes) return bytes == kChunkHeaderBytes;
    const uint32_t size = SizeField(chunk);
    if (size > bytes - kChunkHeaderBytes) return true;
    input.Skip(kChunkHeaderBytes);
    if (!SkipBytes(input, size)) return false;
    bytes -= kChunkHeaderBytes + int64_t{size} + SkipPadding(input, size);
  }
  for (; bytes > 0 && input.Peek() == 0; --bytes) input.Get();
  return true;
}

// Whether the start of an archive's entry lies among the samples.
bool HoldsAnotherEntry(std::string_view data) {
  for (size_t at = 0; (at = data.find(" RIFF", at)) != std::string_view::npos; ++at) {
    if (data.substr(std::min(at + 1 + kChunkHeaderBytes, data.size())).starts_with("WAVE"))
      return true;
  }
  return false;
}

// Nothing unless `input` reads a plain file.
std::optional<int64_t> FileSize(const Input& input) {
  struct stat status {};
  if (stat(input.name().c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return status.st_size;
}

// Whether a WAV from `input` was just a part of a file, as when an index points into an archive.
bool IsPartOfFile(const Input& input) {
  if (!FileSize(input)) return false;
  Input file = Input::FromPath(input.name());
  return !StartsWav(file);
}

Format ParseFormat(const std::string& format_chunk) {
  Format format{};
  std::memcpy(&format, format_chunk.data(), sizeof format);
  if (format.channels == 0 || format.channels > kMostChannels || format.sample_rate == 0 ||
      format.sample_rate > std::numeric_limits<int>::max()) {
    throw Error("the WAV header claims {} channels at {} Hz; it is damaged", format.channels,
                format.sample_rate);
  }
  return format;
}

Audio Decode(const std::string& format_chunk, std::string data) {
  const Format format = ParseFormat(format_chunk);
  if (format.tag != kPcmTag || format.bits_per_sample != 16) {
    data.insert(0, WavHeader(format_chunk, data.size()));
    return DecodeSoundFile(data);
  }
  CheckAudioSize(std::ssize(data) / 2 / format.channels, format.channels,
                 static_cast<int>(format.sample_rate));
  // Nearly all speech is stored this way, and libsndfile would double the cost of reading it.
  Audio audio{.sample_rate = static_cast<int>(format.sample_rate),
              .channels = format.channels,
              .samples = std::vector<float>(data.size() / 2 / format.channels * format.channels)};
  const char* bytes = data.data();
  for (float& sample : audio.samples) {
    int16_t value = 0;
    std::memcpy(&value, bytes, sizeof value);
    sample = value;
    bytes += sizeof value;
  }
  return audio;
}

}  // namespace

bool StartsWav(Input& input) {
  const std::string_view start = input.PeekBytes(12);
  return start.size() == 12 && start.starts_with("RIFF") && start.ends_with("WAVE");
}

Audio ReadWav(Input& input) {
  const Header header = ReadHeader(input);
  ParseFormat(header.format);  // So that damage shows before the samples are read.
  const bool empty_with_tags = header.data_bytes == 0 && input.PeekBytes(4) == "LIST";
  const bool streamed = IsPlaceholder(header.data_bytes) && !empty_with_tags;
  std::string data =
      streamed ? ReadAllWithin(input, kLargestAudioFile) : ReadUpTo(input, header.data_bytes);
  if (streamed && HoldsAnotherEntry(data)) {
    throw Error(
        "this WAV has no size in its header, so it runs into the entries after it; list such "
        "audio in an scp file");
  }
  const bool whole =
      streamed ||
      (data.size() == header.data_bytes &&
       SkipTrailingChunks(input, header.trailing_bytes - SkipPadding(input, header.data_bytes)));
  if (!whole && IsPartOfFile(input)) throw Error("the archive is cut short; make it again");
  Audio audio = Decode(header.format, std::move(data));
  audio.cut_short = !whole;
  return audio;
}

std::optional<double> PeekWavDuration(Input& input) {
  if (!StartsWav(input)) return std::nullopt;
  const std::string_view start = input.PeekBytes(4096);
  if (FileSize(input) != int64_t{SizeField(start)} + kChunkHeaderBytes) return std::nullopt;
  Input copy = Input::FromBytes(std::string(start), input.name());
  Header header;
  try {
    header = ReadHeader(copy);
  } catch (const Error&) {
    return std::nullopt;  // The header is longer than `start`, or decoding will say what is wrong.
  }
  const Format format = ParseFormat(header.format);
  const bool uncompressed = format.bits_per_sample >= 8 &&
                            format.bytes_per_block * 8 == format.channels * format.bits_per_sample;
  if (!uncompressed || IsPlaceholder(header.data_bytes) || header.trailing_bytes < 0)
    return std::nullopt;
  const uint32_t length = header.data_bytes / format.bytes_per_block;
  return static_cast<double>(length) / format.sample_rate;
}

void WriteWav(Output& output, const Audio& audio) {
  const uint16_t bytes_per_block = 2 * audio.channels;
  const uint32_t rate = audio.sample_rate;
  const Format format{.tag = kPcmTag,
                      .channels = static_cast<uint16_t>(audio.channels),
                      .sample_rate = rate,
                      .bytes_per_second = rate * bytes_per_block,
                      .bytes_per_block = bytes_per_block,
                      .bits_per_sample = 16};
  const size_t data_bytes = 2 * audio.samples.size();
  output.Write(WavHeader({reinterpret_cast<const char*>(&format), sizeof format}, data_bytes));
  std::vector<int16_t> values(audio.samples.size());
  std::transform(audio.samples.begin(), audio.samples.end(), values.begin(),
                 [](float sample) { return std::lrint(std::clamp(sample, -32768.0F, 32767.0F)); });
  output.Write(values.data(), data_bytes);
}

}  // namespace hearken
