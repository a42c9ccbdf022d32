#include "audio/pcm.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <string>
#include <utility>

#include "base/error.h"
#include "io/limits.h"

namespace hearken {
namespace {

static_assert(std::endian::native == std::endian::little);

using Coding = PcmFormat::Coding;

// ITU-T G.711: a sign, three bits of exponent and four of mantissa.
int FromMuLaw(uint8_t code) {
  constexpr int kBias = 132;
  code = ~code;
  const int size = ((8 * (code & 15) + kBias) << (code >> 4 & 7)) - kBias;
  return code >= 128 ? -size : size;
}

int FromALaw(uint8_t code) {
  code ^= 0x55;
  const int exponent = code >> 4 & 7;
  const int mantissa = 16 * (code & 15) + 8;
  const int size = exponent == 0 ? mantissa : (mantissa + 256) << (exponent - 1);
  return code >= 128 ? size : -size;
}

// `convert` takes a little-endian sample in the low bytes of a word.
template <int kBytes, typename Convert>
void ConvertEach(const char* bytes, std::span<float> samples, Convert convert) {
  for (float& sample : samples) {
    std::conditional_t<kBytes <= 2, uint16_t, std::conditional_t<kBytes <= 4, uint32_t, uint64_t>>
        word = 0;
    std::memcpy(&word, bytes, kBytes);
    sample = static_cast<float>(convert(word));
    bytes += kBytes;
  }
}

void Convert(const PcmFormat& format, const char* bytes, std::span<float> samples) {
  if (format.coding == Coding::kMuLaw) return ConvertEach<1>(bytes, samples, FromMuLaw);
  if (format.coding == Coding::kALaw) return ConvertEach<1>(bytes, samples, FromALaw);
  if (format.coding == Coding::kUnsigned) {
    return ConvertEach<1>(bytes, samples, [](int code) { return (code - 128) * 256; });
  }
  if (format.coding == Coding::kFloat && format.sample_bytes == 4) {
    return ConvertEach<4>(bytes, samples,
                          [](uint32_t bits) { return std::bit_cast<float>(bits) * 32768; });
  }
  if (format.coding == Coding::kFloat) {
    return ConvertEach<8>(bytes, samples,
                          [](uint64_t bits) { return std::bit_cast<double>(bits) * 32768; });
  }
  const auto scaled = [](uint32_t bits) {
    return static_cast<float>(static_cast<int32_t>(bits)) / 65536;
  };
  switch (format.sample_bytes) {
    case 1:
      return ConvertEach<1>(bytes, samples,
                            [](uint16_t bits) { return static_cast<int16_t>(bits << 8); });
    case 2:
      return ConvertEach<2>(bytes, samples,
                            [](uint16_t bits) { return static_cast<int16_t>(bits); });
    case 3:
      return ConvertEach<3>(bytes, samples, [&](uint32_t bits) { return scaled(bits << 8); });
    default:
      return ConvertEach<4>(bytes, samples, scaled);
  }
}

class PipedPcm final : public AudioDecoder {
 public:
  PipedPcm(Input& input, const PcmFormat& format) : input_(input), format_(format) {}

  Audio Read() override { return format_.Decode(ReadUpTo(input_, format_.block_bytes())); }
  std::optional<int64_t> Seek(int64_t /*sample*/) override { return std::nullopt; }
  bool cut_short() const override { return false; }

 private:
  Input& input_;
  PcmFormat format_;
};

class StoredPcm final : public AudioDecoder {
 public:
  StoredPcm(FileRange file, const PcmFormat& format) : file_(file), format_(format) {}

  Audio Read() override {
    Audio block = format_.Decode(file_.Bytes(next_ * format_.frame_bytes(), format_.block_bytes()));
    next_ += block.length();
    return block;
  }

  std::optional<int64_t> Seek(int64_t sample) override {
    return next_ = std::min(sample, file_.size() / format_.frame_bytes());
  }

  double expected_seconds() const override {
    return static_cast<double>(file_.size()) / format_.frame_bytes() / format_.sample_rate;
  }

  bool counts_exactly() const override { return true; }
  bool cut_short() const override { return false; }

 private:
  FileRange file_;
  PcmFormat format_;
  int64_t next_ = 0;
};

}  // namespace

Audio PcmFormat::Decode(std::string_view bytes) const {
  Audio audio{sample_rate, channels, {}};
  Append(bytes, audio.samples);
  return audio;
}

void PcmFormat::Append(std::string_view bytes, std::vector<float>& samples) const {
  const size_t count = bytes.size() / frame_bytes() * channels;
  samples.resize(samples.size() + count);
  std::string swapped;
  if (big_endian) {
    swapped = bytes.substr(0, count * sample_bytes);
    for (auto at = swapped.begin(); at != swapped.end(); at += sample_bytes) {
      std::reverse(at, at + sample_bytes);
    }
    bytes = swapped;
  }
  Convert(*this, bytes.data(), std::span(samples).last(count));
}

void RawAudioOptions::Register(Options& options) {
  options.Add("raw-rate", &rate,
              "The sample rate of headerless PCM, in Hz. Audio with a header is read as usual.");
  options.Add("raw-encoding", &encoding,
              "The encoding of headerless PCM: s16le, s16be, s24le, s24be, s32le, s32be, f32le, "
              "f32be, f64le, f64be, s8, u8, mulaw or alaw.");
  options.Add("raw-channels", &channels, "The number of interleaved channels in headerless PCM.");
}

std::optional<PcmFormat> RawAudioOptions::Format() const {
  if (rate == 0 && encoding == RawEncoding::kNone && channels == 1) return std::nullopt;
  if (rate <= 0 || encoding == RawEncoding::kNone) {
    throw UsageError(
        "headerless PCM needs both options, as in --raw-rate=16000 --raw-encoding=s16le");
  }
  if (channels < 1 || channels > 64) throw UsageError("--raw-channels must be from 1 to 64");
  // In the order of RawEncoding, after kNone.
  constexpr std::pair<Coding, int> kSamples[] = {
      {Coding::kSigned, 2}, {Coding::kSigned, 2}, {Coding::kSigned, 3}, {Coding::kSigned, 3},
      {Coding::kSigned, 4}, {Coding::kSigned, 4}, {Coding::kFloat, 4},  {Coding::kFloat, 4},
      {Coding::kFloat, 8},  {Coding::kFloat, 8},  {Coding::kSigned, 1}, {Coding::kUnsigned, 1},
      {Coding::kMuLaw, 1},  {Coding::kALaw, 1}};
  static_assert(std::size(kSamples) == static_cast<size_t>(RawEncoding::kALaw));
  const auto [coding, bytes] = kSamples[static_cast<int>(encoding) - 1];
  return PcmFormat{rate, channels, coding, bytes, EnumName(encoding).ends_with("be")};
}

std::unique_ptr<AudioDecoder> OpenPcm(Input& input, const PcmFormat& format) {
  if (const Descriptor* file = input.PlainFile()) return OpenPcm(FileRange(*file), format);
  return std::make_unique<PipedPcm>(input, format);
}

std::unique_ptr<AudioDecoder> OpenPcm(FileRange file, const PcmFormat& format) {
  return std::make_unique<StoredPcm>(file, format);
}

}  // namespace hearken
