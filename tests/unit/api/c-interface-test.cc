#include <cmath>
#include <thread>

#include "hearken/hearken-c.h"
#include "recognizer/tone-speech.h"
#include "support/test-support.h"

namespace hearken {
namespace {

using ResultPointer = std::unique_ptr<hearken_result, decltype(&hearken_result_free)>;

std::vector<const char*> Options(std::vector<const char*> options) {
  options.push_back(nullptr);
  return options;
}

std::vector<float> Floats(const Speech& speech) {
  std::vector<float> samples = speech.samples;
  for (float& sample : samples) sample /= 32768;
  return samples;
}

testing::AssertionResult Fails(hearken_status status, hearken_status expected,
                               std::string_view part) {
  const std::string message = hearken_last_error();
  if (status == expected && message.find(part) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << status << ": " << message;
}

std::string FinalWords(hearken_stream* stream) {
  std::string text;
  hearken_result* result = nullptr;
  while (hearken_stream_next(stream, &result) == HEARKEN_OK && result != nullptr) {
    if ((hearken_result_flags(result) & HEARKEN_FINAL) != 0)
      text.append(text.empty() ? "" : " ").append(hearken_result_text(result));
    hearken_result_free(result);
  }
  return text;
}

class CInterface : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(hearken_model_open(StreamingToneModel().c_str(), nullptr, &model_), HEARKEN_OK)
        << hearken_last_error();
  }
  void TearDown() override { hearken_model_free(model_); }

  ResultPointer Transcribe(const std::vector<const char*>& options) {
    hearken_result* result = nullptr;
    EXPECT_EQ(hearken_transcribe(model_, samples_.data(), samples_.size(), kRate,
                                 Options(options).data(), &result),
              HEARKEN_OK)
        << hearken_last_error();
    return {result, hearken_result_free};
  }

  hearken_model* model_ = nullptr;
  const Speech speech_ = Speech().Noise(0.3).Say(4).Noise(1.5).Say(3);
  const std::vector<float> samples_ = Floats(speech_);
};

TEST_F(CInterface, GivesWordsAlternativesAndFiles) {
  const ResultPointer result = Transcribe({"--nbest=3", "--lattice-beam=40", "--beam=40"});
  EXPECT_EQ(hearken_model_sample_rate(model_), kRate);
  EXPECT_EQ(hearken_result_text(result.get()), speech_.said.Text());
  EXPECT_EQ(hearken_result_flags(result.get()), HEARKEN_FINAL | HEARKEN_ENDPOINT);
  size_t count = 0;
  const hearken_word* words = hearken_result_words(result.get(), &count);
  ASSERT_EQ(count, 7);
  EXPECT_NEAR(words[6].start, speech_.said.words[6].start, 0.25);
  EXPECT_GT(words[6].confidence, 0.5);

  double best = 0, third = 0;
  EXPECT_EQ(hearken_result_text(hearken_result_alternative(result.get(), 0, &best)),
            speech_.said.Text());
  EXPECT_NE(hearken_result_text(hearken_result_alternative(result.get(), 2, &third)),
            speech_.said.Text());
  EXPECT_LT(best, third);
  EXPECT_EQ(hearken_result_alternative(result.get(), 3, nullptr), nullptr);

  const char* text = nullptr;
  ASSERT_EQ(hearken_result_format(result.get(), "vtt", "a", &text), HEARKEN_OK);
  EXPECT_TRUE(std::string_view{text}.starts_with("WEBVTT\n\n00:00:00."));
  EXPECT_TRUE(
      Fails(hearken_result_format(result.get(), "doc", "a", &text), HEARKEN_ERROR_ARGUMENT, "srt"));
  EXPECT_EQ(text, nullptr);
}

TEST_F(CInterface, ACallsOptionsAreItsOwn) {
  EXPECT_NE(hearken_result_flags(Transcribe({"--phrase-list=be be be be be be"}).get()) &
                HEARKEN_REJECTED,
            0);
  EXPECT_EQ(hearken_result_text(Transcribe({}).get()), speech_.said.Text());
}

TEST_F(CInterface, Aligns) {
  hearken_result* result = nullptr;
  const std::string text = "\"" + speech_.said.Text() + "!\"";
  ASSERT_EQ(hearken_align(model_, samples_.data(), samples_.size(), kRate, text.c_str(),
                          Options({"--as-typed"}).data(), &result),
            HEARKEN_OK)
      << hearken_last_error();
  const ResultPointer owner(result, hearken_result_free);
  EXPECT_EQ(hearken_result_text(result), text);
  size_t count = 0;
  EXPECT_NEAR(hearken_result_words(result, nullptr)[4].start, speech_.said.words[4].start, 0.25);
  hearken_result_units(result, &count);
  EXPECT_EQ(count, speech_.said.Text().size() - 6);
  EXPECT_TRUE(
      Fails(hearken_align(model_, samples_.data(), samples_.size(), kRate, "...", nullptr, &result),
            HEARKEN_ERROR_INPUT, "no words"));
}

TEST_F(CInterface, AStreamOutlivesItsModelAndAFailedChange) {
  hearken_stream* stream = nullptr;
  ASSERT_EQ(hearken_stream_open(model_, kRate, nullptr, &stream), HEARKEN_OK);
  hearken_model_free(std::exchange(model_, nullptr));
  EXPECT_TRUE(
      Fails(hearken_stream_configure(stream, Options({"--phrase-list=xylophone\nno"}).data()),
            HEARKEN_ERROR_INPUT, "XYLOPHONE"));
  EXPECT_EQ(hearken_stream_configure(stream, Options({"--hotword-list=bone"}).data()), HEARKEN_OK);
  const std::vector<int16_t> samples = speech_.Integers();
  EXPECT_EQ(hearken_stream_accept_int16(stream, samples.data(), samples.size()), HEARKEN_OK);
  EXPECT_EQ(hearken_stream_finish(stream), HEARKEN_OK);
  EXPECT_EQ(FinalWords(stream), speech_.said.Text());
  EXPECT_TRUE(Fails(hearken_stream_end_utterance(stream), HEARKEN_ERROR_ARGUMENT, "finished"));
  hearken_stream_free(stream);
}

TEST_F(CInterface, ThreadsShareAModel) {
  std::vector<std::jthread> threads;
  while (threads.size() < 4) {
    threads.emplace_back([&] {
      std::array<hearken_stream*, 3> streams{};
      for (hearken_stream*& stream : streams) {
        hearken_stream_open(model_, kRate, Options({"--hotword-list=bone"}).data(), &stream);
        hearken_stream_accept(stream, samples_.data(), samples_.size());
        hearken_stream_finish(stream);
      }
      EXPECT_EQ(hearken_streams_advance(streams.data(), streams.size()), HEARKEN_OK);
      for (hearken_stream* stream : streams) {
        EXPECT_EQ(FinalWords(stream), speech_.said.Text());
        hearken_stream_free(stream);
      }
      EXPECT_EQ(hearken_result_text(Transcribe({}).get()), speech_.said.Text());
    });
  }
}

TEST_F(CInterface, FailuresHaveAStatusAndAMessage) {
  hearken_model* other = model_;
  hearken_result* result = nullptr;
  EXPECT_TRUE(Fails(hearken_model_open("absent", nullptr, &other), HEARKEN_ERROR_INPUT, "absent"));
  EXPECT_EQ(other, nullptr);
  EXPECT_TRUE(Fails(hearken_model_open("absent", Options({"--bean=1"}).data(), &other),
                    HEARKEN_ERROR_ARGUMENT, "--beam"));
  EXPECT_TRUE(Fails(hearken_transcribe(nullptr, nullptr, 0, kRate, nullptr, &result),
                    HEARKEN_ERROR_ARGUMENT, "model"));
  EXPECT_TRUE(Fails(hearken_transcribe(model_, nullptr, 1, kRate, nullptr, &result),
                    HEARKEN_ERROR_ARGUMENT, "samples"));
  EXPECT_TRUE(Fails(hearken_transcribe(model_, nullptr, 0, 0, nullptr, &result),
                    HEARKEN_ERROR_ARGUMENT, "rate"));
  EXPECT_TRUE(Fails(hearken_transcribe(model_, nullptr, 0, kRate, nullptr, nullptr),
                    HEARKEN_ERROR_ARGUMENT, "NULL"));
  EXPECT_TRUE(Fails(hearken_transcribe_file(model_, "touch ran |", nullptr, &result),
                    HEARKEN_ERROR_INPUT, "touch ran |"));
  EXPECT_TRUE(
      Fails(hearken_transcribe(model_, nullptr, 0, kRate, Options({"--channel=1"}).data(), &result),
            HEARKEN_ERROR_ARGUMENT, "--channel"));
}

TEST_F(CInterface, WarningsGoOnlyToTheLogCallback) {
  const TempDir dir;
  std::string log;
  hearken_set_log(
      [](int is_warning, const char* text, void* to) {
        if (is_warning != 0) static_cast<std::string*>(to)->append(text);
      },
      &log);
  testing::internal::CaptureStderr();
  Transcribe({("--hotwords=" + dir.Write("none.txt", "")).c_str()});
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  hearken_set_log(nullptr, nullptr);
  EXPECT_EQ(log, dir.Path("none.txt") + " lists no hotwords");
}

TEST(CDecoder, SearchesOrTakesTheLikeliestTokens) {
  const TempDir dir;
  // <blk>, <space>, B, E, A, O and N.
  const std::string graph = StreamingToneModel() + "/graph";
  std::vector<float> scores;
  for (const int token : {0, 2, 5, 6, 3, 0}) {
    for (int column = 0; column < 7; ++column) scores.push_back(column == token ? 3 : 0);
  }
  const auto decode = [&](const std::vector<const char*>& own,
                          const std::vector<const char*>& of_call) {
    hearken_decoder* decoder = nullptr;
    hearken_result* result = nullptr;
    const bool is_ok =
        hearken_decoder_open(graph.c_str(), Options(own).data(), &decoder) == HEARKEN_OK &&
        hearken_decode(decoder, scores.data(), 6, 7, Options(of_call).data(), &result) ==
            HEARKEN_OK;
    std::string text = is_ok ? hearken_result_text(result) : hearken_last_error();
    hearken_decoder_free(decoder);
    hearken_result_free(result);
    return text;
  };
  EXPECT_EQ(decode({"--greedy"}, {}), "BONE");
  EXPECT_EQ(decode({}, {}), "ONE");
  EXPECT_EQ(decode({}, {"--hotword-list=bone:10"}), "BONE");
  EXPECT_TRUE(decode({"--greedy", "--beam=3"}, {}).starts_with("with --greedy"));
  const std::string lm =
      "--rescore-lm=" + dir.Write("lm.arpa",
                                  "\\data\\\nngram 1=6\n\\1-grams:\n-99 <s>\n0 </s>\n-90 A\n0 "
                                  "BE\n-90 NO\n-90 ONE\n\\end\\\n");
  EXPECT_EQ(decode({lm.c_str(), "--lattice-beam=10"}, {}), "BE");
}

}  // namespace
}  // namespace hearken
