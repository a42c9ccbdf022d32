#include "live/pcm-receiver.h"

#include <cstring>

#include "audio/wav.h"
#include "support/test-support.h"

namespace hearken {
namespace {

std::string Wav(const Audio& audio) {
  std::string bytes;
  Output output = Output::ToBytes(bytes);
  WriteWav(output, audio);
  output.Close();
  return bytes;
}

std::vector<float> Receive(PcmReceiver& receiver, std::string_view bytes, size_t block) {
  std::vector<float> samples;
  for (size_t done = 0; done < bytes.size(); done += block)
    std::ranges::copy(receiver.Push(bytes.substr(done, block)), std::back_inserter(samples));
  return samples;
}

TEST(PcmReceiver, TakesRawSamplesOrAWavCutAnywhere) {
  // The first two look like gzip and like an MP3 frame.
  for (const float first : {-29921.0F, -1025.0F, 0.0F}) {
    const std::vector<float> samples{first, 8, -300, 4, 32767, -32767, 6, 8};
    std::string stereo = Wav({8000, 2, samples});
    stereo.insert(36, std::string("LIST\3\0\0\0abc\0", 12));
    for (const size_t block : {1, 3, 100}) {
      PcmReceiver raw, wav;
      EXPECT_EQ(Receive(raw, Wav({8000, 1, samples}).substr(44), block), samples);
      EXPECT_EQ(raw.header_rate(), std::nullopt);
      EXPECT_EQ(Receive(wav, stereo, block), (std::vector<float>{first / 2 + 4, -148, 0, 7}));
      EXPECT_EQ(wav.header_rate(), 8000);
    }
  }
}

TEST(PcmReceiver, SkipsTheTagsAfterTheSamplesButBelievesNoOtherSize) {
  const std::vector<float> samples{1, 2, 3, 4, 5, 6, 7, 8, 9};
  const auto receive = [&](uint32_t riff_size, uint32_t data_size, std::string_view tags,
                           size_t block) {
    std::string bytes = Wav({8000, 1, samples}).append(tags);
    std::memcpy(&bytes[4], &riff_size, 4);
    std::memcpy(&bytes[40], &data_size, 4);
    PcmReceiver receiver;
    return Receive(receiver, bytes, block);
  };
  for (const size_t block : {1, 5, 100}) {
    EXPECT_EQ(receive(36 + 18 + 12, 18, {"LIST\4\0\0\0INFO", 12}, block), samples);
    for (const uint32_t riff_size : {0U, 36U, 38U, UINT32_MAX}) {
      for (const uint32_t data_size : {0U, 2U, UINT32_MAX})
        EXPECT_EQ(receive(riff_size, data_size, "", block), samples)
            << riff_size << ' ' << data_size;
    }
  }
}

TEST(PcmReceiver, RefusesOtherFormats) {
  EXPECT_TRUE(FailsWith([] { PcmReceiver().Push("OggS" + std::string(20, '\0')); }, {"ffmpeg"}));
  EXPECT_TRUE(FailsWith([] { PcmReceiver().Push("RIFFxxxxWAVEdataxxxx"); }, {"no format"}));
  EXPECT_TRUE(FailsWith([] { PcmReceiver().Push("RIFFxxxxWAVEfmt xxxx"); }, {"damaged"}));
}

}  // namespace
}  // namespace hearken
