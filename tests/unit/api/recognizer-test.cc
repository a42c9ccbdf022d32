// The stored model hears the letters A, B, E, N and O as tones, and knows four words.
#include <malloc.h>

#include <cmath>
#include <filesystem>
#include <latch>
#include <numbers>
#include <thread>

#include "audio/vad-segmenter.h"
#include "base/random.h"
#include "hearken/hearken.h"
#include "matrix/cpu/cpu-backend.h"
#include "recognizer/transcriber.h"
#include "recognizer/transcript-formats.h"
#include "support/test-support.h"

namespace hearken {
namespace {

constexpr int kRate = 16000;

std::string StoredModel() {
  return std::filesystem::canonical("/proc/self/exe").parent_path() /
         "../../tests/fixtures/model-directory-v1";
}

struct Speech {
  int rate = kRate;
  std::vector<float> samples = {};
  Transcript said = {};
  Random random{1};

  double now() const { return static_cast<double>(samples.size()) / rate; }

  Speech& Noise(double seconds, double amplitude = 30) {
    for (int i = 0; i < seconds * rate; ++i) {
      samples.push_back(random.Uniform(-amplitude, amplitude));
    }
    return *this;
  }

  Speech& Say(int words) {
    for (int n = 0; n < words; ++n) {
      const std::string word = std::array{"A", "BE", "NO", "ONE"}[random.Below(4)];
      const double start = Noise(0.06).now();
      for (const char letter : word) {
        const double hertz = 300 * std::pow(1.5, std::string_view("ABENO").find(letter));
        for (int i = 0; i < 0.09 * rate; ++i) {
          samples.push_back(10000 * std::sin(2 * std::numbers::pi * hertz * i / rate));
        }
      }
      said.words.push_back({word, start, now()});
    }
    return Noise(0.06);
  }

  std::vector<int16_t> Integers() const { return {samples.begin(), samples.end()}; }
};

std::vector<SpeechSegment> Cut(std::span<const float> samples, size_t block, double longest = 20) {
  VadSegmenter segmenter(kRate, 480, longest);
  std::vector<SpeechSegment> pieces;
  for (bool more = true; more;) {
    const std::span next = samples.first(std::min(block, samples.size()));
    more = !next.empty();
    samples = samples.subspan(next.size());
    for (SpeechSegment& piece : segmenter.Push(next)) pieces.push_back(std::move(piece));
  }
  return pieces;
}

void ExpectHeard(const Speech& speech, double longest) {
  const ModelDirectory model(StoredModel());
  CpuBackend backend(1);
  DecoderSettings settings = ModelDecoderSettings();
  settings.times = true;
  Transcriber transcriber(model, backend, settings, nullptr, longest);
  std::vector<float> rest = speech.samples;
  Transcript heard;
  transcriber.Add([&] { return std::exchange(rest, {}); }, heard);
  transcriber.Flush();
  ASSERT_EQ(heard.Text(), speech.said.Text()) << longest;
  for (size_t i = 0; i < heard.words.size(); ++i) {
    EXPECT_NEAR(heard.words[i].start, speech.said.words[i].start, 0.15) << i;
    EXPECT_NEAR(heard.words[i].end, speech.said.words[i].end, 0.15) << i;
  }
  EXPECT_DOUBLE_EQ(heard.duration, speech.now());
}

TEST(VadSegmenterTest, SilenceAndSteadyNoiseGiveNothing) {
  EXPECT_TRUE(Cut({}, 100).empty());
  EXPECT_TRUE(Cut(Speech().Noise(5, 0).samples, 1000).empty());
  EXPECT_TRUE(Cut(Speech().Noise(5, 3000).samples, 1000).empty());
  EXPECT_TRUE(
      Cut(Speech().Noise(3, 0).Noise(5, 20).Noise(5, 500).Noise(3, 0).samples, 999).empty());
}

TEST(VadSegmenterTest, AClipTrimmedToOneQuietSoundIsKept) {
  for (const double seconds : {0.15, 0.3, 0.45}) {
    std::vector<float> samples(static_cast<size_t>(seconds * kRate));
    EXPECT_TRUE(Cut(samples, 1000).empty());
    for (size_t i = 0; i < samples.size(); ++i)
      samples[i] = 20 * std::sin(0.2F * static_cast<float>(i));
    const std::vector<SpeechSegment> pieces = Cut(samples, 1000);
    ASSERT_EQ(pieces.size(), 1U);
    EXPECT_EQ(pieces[0].samples, samples);
  }
}

TEST(VadSegmenterTest, PiecesHoldAllTheSpeechWhateverTheBlocks) {
  const Speech speech = Speech().Noise(3).Say(5).Noise(4).Say(40).Noise(0.4).Say(120);
  const std::vector<SpeechSegment> pieces = Cut(speech.samples, speech.samples.size());
  const std::vector<SpeechSegment> again = Cut(speech.samples, 77);
  ASSERT_EQ(pieces.size(), 4);
  ASSERT_EQ(again.size(), 4);
  for (size_t i = 0; i < pieces.size(); ++i) {
    EXPECT_EQ(again[i].samples, pieces[i].samples);
    EXPECT_LE(pieces[i].samples.size(), 20 * kRate);
    EXPECT_EQ(pieces[i].continues, i == 2);
    EXPECT_TRUE(std::equal(pieces[i].samples.begin(), pieces[i].samples.end(),
                           speech.samples.begin() + pieces[i].start));
  }
  for (const Transcript::Word& word : speech.said.words) {
    EXPECT_TRUE(std::ranges::any_of(pieces, [&](const SpeechSegment& piece) {
      return piece.start <= word.start * kRate &&
             word.end * kRate <= piece.start + std::ssize(piece.samples);
    })) << word.start;
  }
}

TEST(TranscriberTest, NoWordIsLostOrDoubledAtPauses) {
  Speech speech;
  for (const double pause : {2.5, 0.3, 0.9, 0.5, 0.4, 6.0, 0.3}) speech.Noise(pause).Say(10);
  ExpectHeard(speech, 5);
}

TEST(TranscriberTest, NoWordIsLostOrDoubledWhereThereIsNoPause) {
  const Speech speech = Speech().Say(200);
  for (const double longest : {3.0, 3.37, 4.61, 20.0}) {
    const std::vector<SpeechSegment> pieces = Cut(speech.samples, 4096, longest);
    EXPECT_GE(std::ranges::count_if(pieces, &SpeechSegment::continues), 40 / longest);
    ExpectHeard(speech, longest);
  }
}

TEST(TranscriptFormatTest, MarkupStaysText) {
  Transcript transcript;
  transcript.words = {{"<b>&", 0.5, 1}, {"\"-->\xff", 1, 1}, {"{x}", 3600, 3600.25}};
  transcript.units = {{"u", 0.5, 0.75}};
  transcript.duration = 3600.5;
  const auto write = [&](const char* name) {
    return TranscriptFormat::Of(ParseEnum<FormatId>(name, "format")).write("a b", transcript);
  };
  EXPECT_EQ(write("vtt"),
            "WEBVTT\n\n00:00:00.500 --> 00:00:01.500\n&lt;b&gt;&amp; \"--&gt;\ufffd\n\n"
            "01:00:00.000 --> 01:00:00.500\n{x}\n\n");
  EXPECT_EQ(write("SRT"),
            "1\n00:00:00,500 --> 00:00:01,500\n<\u2060b>& \"--\u2060>\ufffd\n\n"
            "2\n01:00:00,000 --> 01:00:00,500\n{\u2060x}\n\n");
  EXPECT_TRUE(write("ctm").starts_with("a_b 1 0.500 0.500 <b>& 1.00\n"));
  const std::string grid = write("TextGrid");
  for (const char* part : {"size = 2\n", "intervals: size = 6\n", "name = \"units\"",
                           "xmax = 1.001\n            text = \"\"\"-->\ufffd\"\n"}) {
    EXPECT_NE(grid.find(part), std::string::npos) << part << grid;
  }
  EXPECT_TRUE(FailsWith([&] { write("doc"); }, {"--format", "doc"}));
}

TEST(TranscriptFormatTest, CuesEndAtSentences) {
  Transcript transcript;
  for (const char* word : {"Ask", "Mr.", "Lee", "at", "3.9.", "Why?", "Go"}) {
    transcript.words.push_back({word, transcript.duration, transcript.duration + 0.2});
    transcript.duration += 0.2;
  }
  const std::string cues = TranscriptFormat::Of(FormatId::kVtt).write("", transcript);
  for (const char* cue : {"0\nAsk Mr. Lee at 3.9.\n", "0\nWhy?\n", "0\nGo\n"})
    EXPECT_NE(cues.find(cue), std::string::npos) << cues;
}

TEST(InterfaceTest, ReadsFiles) {
  const Recognizer recognizer(StoredModel());
  EXPECT_STREQ(recognizer.TranscribeFile(StoredModel() + "/../tones.mp3").text(),
               "NO A ONE A ONE ONE BE");
  EXPECT_FALSE(recognizer.TranscribeFile("touch ran |").ok());
}

TEST(InterfaceTest, MemoryFollowsTheCallsInProgress) {
  constexpr int kThreads = 32;
  const auto allocated = [] {
    return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd);
  };
  const std::vector<int16_t> samples = Speech().Say(100).Integers();
  const Recognizer recognizer(StoredModel());
  const double before = allocated();
  recognizer.Transcribe(samples.data(), samples.size(), kRate);
  const double for_one = allocated() - before;
  std::latch together(kThreads);
  std::vector<std::jthread> threads;
  while (threads.size() < kThreads) {
    threads.emplace_back([&] {
      together.arrive_and_wait();
      recognizer.Transcribe(samples.data(), samples.size(), kRate);
    });
  }
  threads.clear();
  EXPECT_LE(allocated() - before, 2 * for_one);
}

TEST(InterfaceTest, ThreadsShareOneModel) {
  const Recognizer recognizer(StoredModel());
  ASSERT_TRUE(recognizer.ok()) << recognizer.error();
  EXPECT_EQ(recognizer.sample_rate(), kRate);
  std::vector<std::jthread> threads;
  for (const int rate : {16000, 16000, 44100, 48000}) {
    threads.emplace_back([&recognizer, rate, seed = threads.size()] {
      for (int turn = 0; turn < 5; ++turn) {
        Speech speech{.rate = rate, .random = Random(10 * seed + turn)};
        const std::vector<int16_t> integers = speech.Say(6).Integers();
        const Result result = recognizer.Transcribe(integers.data(), integers.size(), rate);
        EXPECT_EQ(result.text(), speech.said.Text()) << result.error();
        EXPECT_NEAR(result.start(5), speech.said.words[5].start, 0.15);
        EXPECT_GT(result.confidence(5), 0.5);
        EXPECT_STREQ(result.word(6), "");
        for (float& sample : speech.samples) sample /= 32768;
        EXPECT_EQ(recognizer.Transcribe(speech.samples.data(), integers.size(), rate).text(),
                  speech.said.Text());
      }
    });
  }
}

TEST(InterfaceTest, DecodesPosteriors) {
  std::vector<float> logits;
  for (const int column : {0, 5, 6, 0, 1, 2, 0}) {
    for (int i = 0; i < 7; ++i) logits.push_back(i == column ? 20 : 0);
  }
  const Decoder decoder(StoredModel() + "/graph", {"--frame-shift=0.5"});
  const Result result = decoder.Decode(logits.data(), 7, 7);
  EXPECT_STREQ(result.text(), "NO A") << result.error();
  EXPECT_EQ(result.start(1), 2.5);
  EXPECT_EQ(result.end(1), 3);
  EXPECT_FALSE(decoder.Decode(logits.data(), 7, 6).ok());
  logits[3] = NAN;
  EXPECT_FALSE(decoder.Decode(logits.data(), 7, 7).ok());
}

TEST(InterfaceTest, ErrorsAreReturnedAndNothingIsPrinted) {
  testing::internal::CaptureStderr();
  const auto says = [](std::string_view error, const char* part) {
    EXPECT_NE(error.find(part), std::string::npos) << error;
  };
  const std::vector<float> samples(1000, NAN);
  const Recognizer missing("no such model");
  EXPECT_FALSE(missing.ok());
  says(missing.Transcribe(samples.data(), 1000, kRate).error(), "model.conf is missing");
  says(Recognizer(StoredModel(), {"--bean=3"}).error(), "--bean");
  says(Decoder("no such graph").error(), "graph.bin is missing");
  const Recognizer recognizer(StoredModel());
  says(recognizer.Transcribe(samples.data(), 1000, kRate).error(), "NaN");
  says(recognizer.Transcribe(samples.data(), 1000, 0).error(), "0 Hz");
  EXPECT_TRUE(recognizer.Transcribe(samples.data(), 0, kRate).ok());
  EXPECT_FALSE(Result().ok());
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace hearken
