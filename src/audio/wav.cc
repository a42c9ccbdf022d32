#include "audio/wav.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <string>

#include "audio/media-file.h"
#include "audio/pcm.h"
#include "audio/wav-samples.h"

namespace hearken {
namespace {

constexpr int kChunkHeaderBytes = 8;
constexpr uint16_t kPcmTag = 1;
constexpr uint16_t kFloatTag = 3;
constexpr uint16_t kALawTag = 6;
constexpr uint16_t kMuLawTag = 7;
constexpr uint16_t kExtensibleTag = 0xFFFE;
constexpr size_t kSubformatOffset = 24;  // Where an extensible format has its true tag.

// The start of a "fmt " chunk.
struct WavFormat {
  uint16_t tag;
  uint16_t channels;
  uint32_t sample_rate;
  uint32_t bytes_per_second;
  uint16_t bytes_per_block;
  uint16_t bits_per_sample;
};
static_assert(sizeof(WavFormat) == 16);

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

class PcmWav final : public AudioDecoder {
 public:
  PcmWav(Input& input, int64_t start, WavSamples samples, const PcmFormat& format)
      : input_(input),
        start_(start),
        samples_(std::move(samples)),
        first_(format),
        format_(format) {}

  Audio Read() override {
    // The first block only tells the reader the format.
    constexpr int kFirstFrames = 64;
    Audio block = format_.Decode(samples_->Read(std::exchange(is_first_, false)
                                                    ? kFirstFrames * format_.frame_bytes()
                                                    : format_.block_bytes()));
    while (block.samples.empty() && samples_->NextPart()) {
      const std::optional<PcmFormat> next = ParseWavFormat(samples_->format());
      if (!next) throw Error("a compressed WAV is joined to it; give each as a file of its own");
      format_ = *next;
      block = format_.Decode(samples_->Read(format_.block_bytes()));
    }
    return block;
  }

  void Extend(Audio& block, int64_t count) override {
    constexpr int64_t kMostAtOnce = 32 * kBlockValues;
    if (block.sample_rate != format_.sample_rate || block.channels != format_.channels) return;
    format_.Append(
        samples_->Read(std::min(count, kMostAtOnce / format_.channels) * format_.frame_bytes()),
        block.samples);
  }

  std::optional<int64_t> Seek(int64_t sample) override {
    if (input_.PlainFile() == nullptr) return std::nullopt;
    input_.Seek(start_);
    WavSamples& samples = samples_.emplace(input_);
    format_ = first_;
    const int frame = format_.frame_bytes();
    const int64_t wanted = std::min(sample, INT64_MAX / frame) * frame;
    int64_t done = samples.Skip(wanted, frame);
    // One frame is read to see whether the samples go on past their declared size.
    if (done < wanted && std::ssize(samples.Read(frame)) == frame) {
      done += frame + samples.Skip(wanted - done - frame, frame);
    }
    return done / frame;
  }

  double expected_seconds() const override {
    const Descriptor* file = input_.PlainFile();
    const int64_t bytes = file != nullptr ? file->Size().value_or(start_) - start_ : 0;
    return static_cast<double>(bytes) / first_.frame_bytes() / first_.sample_rate;
  }

  bool counts_exactly() const override { return true; }
  bool cut_short() const override { return samples_->cut_short(); }

 private:
  Input& input_;
  int64_t start_;
  std::optional<WavSamples> samples_;
  PcmFormat first_;
  PcmFormat format_;
  bool is_first_ = true;
};

// A library gets the samples under a header whose sizes are true.
class CompressedWav final : public AudioDecoder {
 public:
  explicit CompressedWav(WavSamples& samples) {
    const std::string format = samples.format();
    std::string header = WavHeader(format, 0);
    const int64_t header_bytes = std::ssize(header);
    file_ = Spool([&] {
      if (!header.empty()) return std::exchange(header, {});
      std::string bytes = samples.Read(kBlockValues);
      while (bytes.empty() && samples.NextPart()) {
        if (samples.format() != format) {
          throw Error("a WAV of another format is joined to it; give each as a file of its own");
        }
        bytes = samples.Read(kBlockValues);
      }
      return bytes;
    });
    header = WavHeader(format, file_.Size().value_or(0) - header_bytes);
    HEARKEN_CHECK(file_.WriteAll(header.data(), header.size()));
    cut_short_ = samples.cut_short();
    decoder_ = OpenMediaFile(FileRange(file_));
  }

  Audio Read() override { return decoder_->Read(); }
  std::optional<int64_t> Seek(int64_t sample) override { return decoder_->Seek(sample); }
  bool cut_short() const override { return cut_short_ || decoder_->cut_short(); }

 private:
  Descriptor file_;
  std::unique_ptr<AudioDecoder> decoder_;
  bool cut_short_ = false;
};

}  // namespace

std::optional<PcmFormat> ParseWavFormat(const std::string& chunk) {
  WavFormat wav{};
  std::memcpy(&wav, chunk.data(), sizeof wav);
  RequireAudioFormat(wav.sample_rate, wav.channels);
  if (wav.tag == kExtensibleTag && chunk.size() >= kSubformatOffset + sizeof wav.tag) {
    std::memcpy(&wav.tag, &chunk[kSubformatOffset], sizeof wav.tag);
  }
  int bytes = (wav.bits_per_sample + 7) / 8;
  if (bytes == 3 && wav.bytes_per_block == 4 * wav.channels) return std::nullopt;  // Padded.
  using enum PcmFormat::Coding;
  PcmFormat::Coding coding = bytes == 1 ? kUnsigned : kSigned;
  if (wav.tag == kALawTag || wav.tag == kMuLawTag) {
    coding = wav.tag == kALawTag ? kALaw : kMuLaw;
    bytes = 1;
  } else if (wav.tag == kFloatTag && (bytes == 4 || bytes == 8)) {
    coding = kFloat;
  } else if (wav.tag != kPcmTag || bytes < 1 || bytes > 4) {
    return std::nullopt;
  }
  return PcmFormat{static_cast<int>(wav.sample_rate), wav.channels, coding, bytes};
}

std::unique_ptr<AudioDecoder> OpenWav(Input& input) {
  const int64_t start = input.offset();
  WavSamples samples(input);
  if (const std::optional<PcmFormat> format = ParseWavFormat(samples.format())) {
    return std::make_unique<PcmWav>(input, start, std::move(samples), *format);
  }
  return std::make_unique<CompressedWav>(samples);
}

void WriteWav(Output& output, const Audio& audio) {
  const uint16_t bytes_per_block = 2 * audio.channels;
  const uint32_t rate = audio.sample_rate;
  const WavFormat format{.tag = kPcmTag,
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
