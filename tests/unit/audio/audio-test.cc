#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "audio/audio-table.h"
#include "audio/mono-stream.h"
#include "audio/resample.h"
#include "base/random.h"
#include "support/test-support.h"

namespace hearken {
namespace {

using namespace std::string_literals;

std::string Little(uint32_t value, int bytes) {
  std::string text;
  for (int i = 0; i < bytes; ++i) text += static_cast<char>(value >> 8 * i);
  return text;
}

std::string Chunk(const std::string& id, const std::string& body) {
  return id + Little(body.size(), 4) + body + std::string(body.size() % 2, '\0');
}

std::string Format(int tag, int bits, int channels = 1, int rate = 8000) {
  const int block = channels * bits / 8;
  return Chunk("fmt ", Little(tag, 2) + Little(channels, 2) + Little(rate, 4) +
                           Little(rate * block, 4) + Little(block, 2) + Little(bits, 2));
}

std::string Wav(const std::string& chunks) { return Chunk("RIFF", "WAVE" + chunks); }

std::string Sphere(const std::string& coding, int count, const std::string& data) {
  std::string header = fmt::format(
      "NIST_1A\n   1024\nchannel_count -i 1\nsample_rate -i 8000\nsample_n_bytes -i 2\n"
      "sample_byte_format -s2 01\nsample_count -i {}\nsample_coding -s{} {}\nend_head\n",
      count, coding.size(), coding);
  header.resize(1024, ' ');
  return header + data;
}

Audio Decode(const std::string& bytes) {
  Input input = Input::FromBytes(bytes, "test");
  return Codec<Audio>::Read(input);
}

// An archive, after its first key.
Input AtEntry(const std::string& bytes) {
  Input input = Input::FromBytes("u " + bytes, "test");
  input.Skip(input.PeekBytes(2).size());
  return input;
}

std::string Encode(const Audio& audio) {
  std::string bytes;
  Output output = Output::ToBytes(bytes);
  Codec<Audio>::Write(output, true, audio);
  output.Close();
  return bytes;
}

const std::vector<float> kSamples{256, -16384, 0};
const std::string kPcm16 = "\x00\x01\x00\xC0\x00\x00"s;

TEST(Audio, EveryEncodingIsOnThe16BitScale) {
  for (const std::string& file :
       {Wav(Format(1, 16) + Chunk("data", kPcm16)),
        Wav(Format(1, 8) + Chunk("data", "\x81\x40\x80")),
        Wav(Format(1, 24) + Chunk("data", "\0\0\x01\0\0\xC0\0\0\0"s)),
        Wav(Format(3, 32) + Chunk("data", "\0\0\0\x3C\0\0\0\xBF\0\0\0\0"s)),
        Sphere("pcm", 3, kPcm16)}) {
    const Audio audio = Decode(file);
    EXPECT_EQ(audio.samples, kSamples);
    EXPECT_EQ(audio.sample_rate, 8000);
    EXPECT_FALSE(audio.cut_short);
  }
}

TEST(Audio, AWavIsReadToItsEndAndNoFurther) {
  const std::string file = Wav(Chunk("JUNK", "odd") + Format(1, 8) + Chunk("LIST", "INFO") +
                               Chunk("data", "\x81\x40\x80") + Chunk("LIST", "INFOx"));
  Input input = AtEntry(file + "next");
  EXPECT_EQ(Codec<Audio>::Read(input).samples, kSamples);
  EXPECT_EQ(input.ReadAll(), "next");
}

TEST(Audio, AnOverstatedRiffSizeLeavesTheNextKeyAlone) {
  std::string file = Wav(Format(1, 16) + Chunk("data", kPcm16));
  file.replace(4, 4, Little(file.size(), 4));
  EXPECT_FALSE(Decode(file).cut_short);
  Input input = AtEntry(file + "utterance2 RIFF");
  EXPECT_EQ(Codec<Audio>::Read(input).samples, kSamples);
  EXPECT_EQ(input.ReadAll(), "utterance2 RIFF");
}

TEST(Audio, ACutAmongTheTagsLosesAnArchiveButNoSamples) {
  const std::string file = Wav(Format(1, 16) + Chunk("data", kPcm16) + Chunk("LIST", "INFO"));
  for (size_t lost = 1; lost <= 12; ++lost) {
    EXPECT_EQ(Decode(file.substr(0, file.size() - lost)).samples, kSamples) << lost;
    Input input = AtEntry(file.substr(0, file.size() - lost));
    EXPECT_TRUE(FailsWith([&] { Codec<Audio>::Read(input); }, {"cut short"})) << lost;
  }
}

TEST(Audio, PlaceholderSizesMeanTheWholeInput) {
  for (const uint32_t size : {0U, 0x7FFFF000U, 0x7FFFFFFFU, 0x80000000U, 0xFFFFFFFFU}) {
    const std::string riff = "RIFF" + Little(size, 4) + "WAVE";
    const std::string data = "data" + Little(size, 4);
    const Audio audio = Decode(fmt::format("{}{}{}{}", riff, Format(1, 16), data, kPcm16));
    EXPECT_EQ(audio.samples, kSamples);
    EXPECT_FALSE(audio.cut_short);
    EXPECT_EQ(Decode(fmt::format("{}{}{}\x81\x40\x80", riff, Format(1, 8), data)).samples,
              kSamples);
  }
}

TEST(Audio, TagsAfterNoSamplesAreNotSound) {
  EXPECT_EQ(Decode(Wav(Format(1, 16) + Chunk("data", "") + Chunk("LIST", "INFO"))).length(), 0);
}

TEST(Audio, AFileCutShortKeepsItsWholeSamples) {
  for (std::string file : {Wav(Format(1, 16) + Chunk("data", kPcm16)), Sphere("pcm", 3, kPcm16)}) {
    file.pop_back();
    const Audio audio = Decode(file);
    EXPECT_EQ(audio.samples, (std::vector<float>{256, -16384}));
    EXPECT_TRUE(audio.cut_short);
  }
}

TEST(Audio, DamageIsExplained) {
  const std::string data = Chunk("data", kPcm16);
  const auto fails = [](const std::string& file, std::string_view part) {
    return FailsWith([&] { Decode(file); }, {part});
  };
  EXPECT_TRUE(fails("", "empty"));
  EXPECT_TRUE(fails("this is not a recording", "this is not"));
  EXPECT_TRUE(fails(Wav(data), "'fmt '"));
  EXPECT_TRUE(fails(Wav(Format(1, 16)), "cut short"));
  EXPECT_TRUE(fails(Wav("JUNK\xF0\xFF\xFF\xFF" + Format(1, 16) + data), "cut short"));
  EXPECT_TRUE(fails(Wav(Format(1, 16, 0) + data), "0 channels"));
  EXPECT_TRUE(fails(Wav(Format(1, 16, 1, 0) + data), "0 Hz"));
}

TEST(Audio, ExcerptPicksAChannelAndASpan) {
  const Audio stereo{.sample_rate = 8000, .channels = 2, .samples = {1, 2, 3, 4, 5, 6}};
  EXPECT_EQ(stereo.Excerpt(1, 1, 3).samples, (std::vector<float>{4, 6}));
  EXPECT_TRUE(FailsWith([&] { stereo.Excerpt(2, 0, 1); }, {"channel 2", "2 channels"}));
}

TEST(Audio, WritingRoundsAndClips) {
  EXPECT_EQ(Encode(Audio{.sample_rate = 8000, .samples = {255.7F, -1e6, 1e6}}),
            Wav(Format(1, 16) + Chunk("data", "\x00\x01\x00\x80\xFF\x7F"s)));
}

std::vector<float> Tone(double hertz, double rate, int length) {
  std::vector<float> samples(length);
  for (int i = 0; i < length; ++i) {
    samples[i] = 10000 * std::sin(2 * std::numbers::pi * hertz * i / rate);
  }
  return samples;
}

TEST(Resample, KeepsAToneInPlace) {
  for (const int rate : {8000, 17600, 44100}) {
    const std::vector<float> result = Resample(Tone(440, rate, rate / 4), rate, 16000);
    const std::vector<float> expected = Tone(440, 16000, 4000);
    ASSERT_EQ(result.size(), expected.size());
    for (int i = 500; i < 3500; ++i) ASSERT_NEAR(result[i], expected[i], 1) << rate;
  }
}

TEST(Resample, RemovesWhatTheNewRateCannotHold) {
  const std::vector<float> result = Resample(Tone(5000, 16000, 4000), 16000, 8000);
  for (int i = 500; i < 1500; ++i) ASSERT_NEAR(result[i], 0, 1);
  EXPECT_TRUE(FailsWith([&] { Resample(result, 1, 16000); }, {"1 Hz", "16000 Hz"}));
}

TEST(SincResampler, KeepsAToneInPlace) {
  for (const int rate : {8000, 17601, 44100}) {
    const SincResampler resampler(rate, 16000, {.cutoff = 3000, .zeros = 10});
    const std::vector<float> result = resampler.Apply(Tone(440, rate, rate / 4));
    const std::vector<float> expected = Tone(440, 16000, 4000);
    ASSERT_EQ(result.size(), expected.size());
    for (int i = 500; i < 3500; ++i) ASSERT_NEAR(result[i], expected[i], 10) << rate;

    const std::vector<float> start = resampler.Apply(Tone(440, rate, 1000));
    const int64_t settled = resampler.NumSettled(1000);
    EXPECT_NEAR(settled, start.size() - 16000 * 10 / 6000.0, 1);
    for (int i = 0; i < settled; ++i) ASSERT_NEAR(start[i], result[i], 0.01) << rate;
  }
}

std::vector<float> Mix(int channels, const std::function<float(int channel, float tone)>& sample) {
  Audio audio{8000, channels, {}};
  for (const float tone : Tone(440, 8000, 50000)) {
    for (int channel = 0; channel < channels; ++channel)
      audio.samples.push_back(sample(channel, tone));
  }
  AudioReader reader(audio);
  MonoStream stream(reader, {}, 8000);
  std::vector<float> mixed;
  for (std::vector<float> block; !(block = stream.Read()).empty();)
    mixed.insert(mixed.end(), block.begin(), block.end());
  return mixed;
}

TEST(MonoStream, ChannelsNeverCancel) {
  const std::vector<float> tone = Tone(440, 8000, 50000);
  Random random(1);
  const auto expect_gain = [&](const std::vector<float>& mixed, float gain, float offset = 0) {
    ASSERT_EQ(mixed.size(), tone.size());
    for (size_t i = 0; i < tone.size(); ++i)
      ASSERT_NEAR(mixed[i], gain * tone[i] + offset, 300) << i;
  };
  expect_gain(Mix(2, [](int, float x) { return x; }), 1);
  expect_gain(Mix(2, [](int channel, float x) { return channel == 0 ? x : -x; }), 1);
  expect_gain(Mix(2,
                  [&](int channel, float x) {
                    return channel == 0 ? x + 20000 : 20000 - 0.9F * x + random.Uniform(-500, 500);
                  }),
              0.95);
  expect_gain(Mix(3, [](int channel, float x) { return channel == 0   ? 0
                                                       : channel == 1 ? x
                                                                      : -x; }),
              2.0 / 3);
}

TEST(AudioReader, JoinedWavsKeepTheFirstOnesFormat) {
  const Audio audio = Decode(Encode(Audio{8000, 1, Tone(440, 8000, 8000)}) +
                             Encode(Audio{16000, 1, Tone(440, 16000, 16000)}) +
                             Encode(Audio{8000, 2, std::vector<float>(200, 7)}));
  ASSERT_EQ(audio.length(), 16100);
  EXPECT_NEAR(audio.samples[12004], Tone(440, 8000, 5000)[4004], 5);
  EXPECT_EQ(audio.samples.back(), 7);
}

}  // namespace
}  // namespace hearken
