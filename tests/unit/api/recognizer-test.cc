#include <malloc.h>

#include <cmath>
#include <latch>
#include <thread>

#include "hearken/hearken.h"
#include "recognizer/tone-speech.h"
#include "support/test-support.h"

namespace hearken {
namespace {

TEST(InterfaceTest, ReadsFiles) {
  const Recognizer recognizer(ToneModel());
  EXPECT_STREQ(recognizer.TranscribeFile(ToneModel() + "/../tones.mp3").text(),
               "NO A ONE A ONE ONE BE");
  EXPECT_FALSE(recognizer.TranscribeFile("touch ran |").ok());
}

TEST(InterfaceTest, MemoryFollowsTheCallsInProgress) {
  constexpr int kThreads = 32;
  const auto allocated = [] {
    return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd);
  };
  const std::vector<int16_t> samples = Speech().Say(100).Integers();
  const Recognizer recognizer(ToneModel());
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

TEST(InterfaceTest, TakesEachPrecisionOfACpu) {
  const Speech speech = Speech().Say(6);
  const std::vector<int16_t> samples = speech.Integers();
  for (const char* option :
       {"--precision=fp32", "--precision=int16", "--precision=int8", "--int8"}) {
    EXPECT_EQ(
        Recognizer(ToneModel(), {option}).Transcribe(samples.data(), samples.size(), kRate).text(),
        speech.said.Text())
        << option;
  }
  EXPECT_NE(
      std::string_view(Recognizer(ToneModel(), {"--precision=bf16"}).error()).find("needs a GPU"),
      std::string_view::npos);
}

TEST(InterfaceTest, ThreadsShareOneModel) {
  const Recognizer recognizer(ToneModel());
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
  const Decoder decoder(ToneModel() + "/graph", {"--frame-shift=0.5"});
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
  says(Recognizer(ToneModel(), {"--bean=3"}).error(), "--bean");
  says(Decoder("no such graph").error(), "graph.bin is missing");
  const Recognizer recognizer(ToneModel());
  says(recognizer.Transcribe(samples.data(), 1000, kRate).error(), "NaN");
  says(recognizer.Transcribe(samples.data(), 1000, 0).error(), "0 Hz");
  EXPECT_TRUE(recognizer.Transcribe(samples.data(), 0, kRate).ok());
  EXPECT_FALSE(Result().ok());
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace hearken
