// Audio, read whole, from an archive and as a stream that seeks.
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "audio/audio-table.h"
#include "audio/mono-stream.h"
#include "graph/fst/fst-header.h"
#include "table/table.h"
#include "target.h"

namespace hearken::fuzz {
namespace {

constexpr int kRate = 8000;

std::string Chunk(std::string id, const std::string& body) {
  AppendRaw(static_cast<uint32_t>(body.size()), id);
  return id + body + std::string(body.size() % 2, '\0');
}

std::string WavFile(uint16_t tag, uint16_t channels, uint16_t bits) {
  const uint16_t block = channels * bits / 8;
  std::string format;
  AppendRaw(std::array{tag, channels}, format);
  AppendRaw(std::array{kRate, kRate * block}, format);
  AppendRaw(std::array{block, bits}, format);
  return Chunk("RIFF", "WAVE" + Chunk("JUNK", "odd") + Chunk("fmt ", format) +
                           Chunk("data", std::string(24, '<')) + Chunk("LIST", "INFO"));
}

// Of the other containers we read next to nothing ourselves.
void RequireOwnContainer(std::string_view bytes) {
  for (const std::string_view magic :
       {"RIFF", "NIST_1A", "ID3", "OggS", "fLaC", ".snd", "\xFF\xFB"}) {
    if (bytes.starts_with(magic)) return;
  }
  throw Error("other audio");
}

void ReadWhole(const std::string& bytes) {
  RequireOwnContainer(bytes);
  Input input = Input::FromPath(AsFile(bytes));
  const Audio audio = Codec<Audio>::Read(input);
  HEARKEN_CHECK(audio.sample_rate > 0 &&
                audio.length() * audio.channels == std::ssize(audio.samples));
  if (!audio.samples.empty()) CheckRoundTrip(audio);
}

void ReadArchive(const std::string& bytes) {
  for (const auto& entry : TableReader<Audio>("ark:" + AsFile(bytes)))
    HEARKEN_CHECK(!entry.value.cut_short);
}

void ReadStream(const std::string& bytes) {
  RequireOwnContainer(bytes);
  Input input = Input::FromPath(AsFile(bytes));
  AudioReader reader(input, {.seeks_back = true});
  for (const int64_t sample : {100000, 2, 0}) {
    reader.Seek(sample);
    reader.Read(1);
  }
  for (MonoStream stream(reader, {0, 1, {}, 1}, kRate); !stream.Read().empty();) continue;
}

}  // namespace

Target Wav() {
  const std::string plain = WavFile(1, 1, 16);
  std::string piped = plain;
  piped.replace(piped.find("data") + 4, 4, 4, '\0');
  std::string sphere =
      "NIST_1A\n   1024\nchannel_count -i 1\nsample_rate -i 8000\nsample_n_bytes -i 2\n"
      "sample_byte_format -s2 01\nsample_count -i 4\nsample_coding -s3 pcm\nend_head\n";
  sphere.resize(1024 + 8, ' ');
  const std::vector<std::string> seeds{
      plain, piped, WavFile(1, 2, 24), WavFile(3, 1, 32), WavFile(7, 1, 8), sphere};
  std::vector<std::string> streams = seeds;
  streams.insert(streams.end(), {plain + WavFile(1, 2, 8), Fixture("tones.mp3").substr(0, 1000)});
  return {{ReadWhole, seeds}, {ReadArchive, {"a " + plain + "b " + plain}}, {ReadStream, streams}};
}

}  // namespace hearken::fuzz
