#include "live/live-stream.h"

#include <malloc.h>

#include "recognizer/tone-speech.h"
#include "support/test-support.h"

namespace hearken {
namespace {

struct Heard {
  Transcript finals;
  std::vector<LiveResult> results;

  void Take(LiveStream& stream) {
    while (std::optional<LiveResult> result = stream.Next()) {
      if (result->is_final) finals.Extend(result->transcript);
      results.push_back(std::move(*result));
    }
  }
  std::string Exactly() const {
    std::string text;
    for (const Transcript::Word& word : finals.words)
      text += fmt::format("{} {} {} {}\n", word.text, word.start, word.end, word.confidence);
    return text;
  }
};

class Live : public testing::TestWithParam<bool> {
 protected:
  std::shared_ptr<const SearchSetup> Search(SearchRequest request = {}) const {
    request.settings.times = true;
    request.settings.frame_shift = model_.acoustic().frame_shift();
    return std::make_shared<SearchSetup>(model_.graph(), request);
  }

  std::unique_ptr<LiveStream> Open(int rate = kRate, const SearchRequest& request = {}) const {
    return std::make_unique<LiveStream>(model_.acoustic(), rate, LiveOptions(), Search(request));
  }

  void CatchUp(LiveStream& stream, Heard& heard) {
    LiveStream::CatchUp(std::array{&stream}, worker_);
    heard.Take(stream);
  }

  void Feed(LiveStream& stream, std::span<const float> samples, size_t block, Heard& heard) {
    for (size_t done = 0; done < samples.size(); done += block) {
      stream.Accept(samples.subspan(done, std::min(block, samples.size() - done)));
      CatchUp(stream, heard);
    }
  }

  Heard Hear(const Speech& speech, size_t block, const SearchRequest& request = {}) {
    const std::unique_ptr<LiveStream> stream = Open(speech.rate, request);
    Heard heard;
    Feed(*stream, speech.samples, block, heard);
    stream->Finish();
    CatchUp(*stream, heard);
    return heard;
  }

  static void ExpectSaid(const Heard& heard, const Speech& speech) {
    ASSERT_EQ(heard.finals.Text(), speech.said.Text());
    for (size_t i = 0; i < speech.said.words.size(); ++i) {
      const Transcript::Word &found = heard.finals.words[i], &said = speech.said.words[i];
      EXPECT_NEAR((found.start + found.end) / 2, (said.start + said.end) / 2, 0.25) << i;
    }
  }

  const SharedModel model_{GetParam() ? StreamingToneModel() : ToneModel(), {.num_threads = 1}, {}};
  EncoderWorker worker_{model_, 1};
};
INSTANTIATE_TEST_SUITE_P(Models, Live, testing::Bool(),
                         [](const auto& test) { return test.param ? "Streaming" : "Offline"; });

Speech Conversation(int rate = kRate) {
  Speech speech{rate};
  for (const double pause : {2.5, 0.3, 0.9, 0.72, 0.6, 4.0}) speech.Noise(pause).Say(5);
  return speech;
}

TEST_P(Live, FinalWordsDoNotDependOnTheBlocks) {
  EXPECT_EQ(model_.acoustic().streams(), GetParam());
  for (const int rate : {kRate, 44100}) {
    const Speech speech = Conversation(rate).Say(90);
    const Heard whole = Hear(speech, speech.samples.size());
    ExpectSaid(whole, speech);
    for (const size_t block : {37, 1600, 9999})
      EXPECT_EQ(Hear(speech, block).Exactly(), whole.Exactly()) << rate << ' ' << block;
  }
}

TEST_P(Live, PartialWordsComeFirstAndFinalOnesAfterThePause) {
  const Speech speech = Speech().Noise(2.5).Say(8).Noise(3);
  const Heard heard = Hear(speech, 800);
  ASSERT_GE(heard.results.size(), 2);
  EXPECT_FALSE(heard.results[0].is_final);
  EXPECT_EQ(heard.results[0].transcript.words.at(0).text.front(),
            speech.said.words[0].text.front());
  EXPECT_LT(heard.results[0].transcript.duration, speech.said.words.back().end);
  EXPECT_EQ(std::ranges::count_if(heard.results, &LiveResult::is_final), 1);
  EXPECT_TRUE(heard.results.back().is_endpoint);
  EXPECT_NEAR(heard.results.back().transcript.duration, speech.said.words.back().end + 0.8, 0.1);
}

TEST_P(Live, SpeechWithNoPauseGetsFinalWordsAsItGoes) {
  const Speech speech = Speech().Noise(0.5).Say(300);
  const Heard heard = Hear(speech, 4000);
  ExpectSaid(heard, speech);
  EXPECT_GE(std::ranges::count_if(heard.results,
                                  [](const LiveResult& r) { return r.is_final && !r.is_endpoint; }),
            3);
}

TEST_P(Live, StreamsInOneBatchGiveWhatEachDoesAlone) {
  std::vector<Speech> speeches;
  std::vector<std::unique_ptr<LiveStream>> streams;
  std::vector<LiveStream*> batch;
  for (uint64_t i = 0; i < 7; ++i) {
    speeches.push_back(Speech{.random = Random(i)}.Noise(0.1 * i).Say(6).Noise(1).Say(3 * i));
    batch.push_back(streams.emplace_back(Open()).get());
    batch[i]->Accept(speeches[i].samples);
    batch[i]->Finish();
  }
  batch.push_back(streams.emplace_back(Open()).get());
  batch.back()->Accept(std::vector<float>(kRate, 1e30F));
  LiveStream::CatchUp(batch, worker_);
  EXPECT_TRUE(FailsWith([&] { batch.back()->Next(); }, {"absurdly large"}));
  for (size_t i = 0; i < speeches.size(); ++i) {
    Heard heard;
    heard.Take(*batch[i]);
    ExpectSaid(heard, speeches[i]);
    EXPECT_EQ(heard.Exactly(), Hear(speeches[i], 1000).Exactly());
  }
}

TEST_P(Live, PhrasesChangeBetweenUtterancesInTheOrderGiven) {
  const Speech speech = Speech().Noise(0.3).Say(3).Noise(1.5);
  const std::string said = speech.said.Text();
  const std::unique_ptr<LiveStream> stream = Open();
  for (const std::string& phrases :
       {std::string("be be be be be be"), "no\n" + said, std::string()}) {
    SearchRequest request;
    request.SetPhrases(phrases);
    stream->SetSearch(Search(request));
    stream->Accept(speech.samples);
  }
  Heard heard;
  CatchUp(*stream, heard);
  std::erase_if(heard.results, [](const LiveResult& result) { return !result.is_final; });
  ASSERT_EQ(heard.results.size(), 3);
  EXPECT_TRUE(heard.results[0].transcript.rejected);
  EXPECT_EQ(heard.results[0].transcript.Text(), "");
  EXPECT_EQ(heard.results[1].transcript.Text(), said);
  EXPECT_EQ(heard.results[2].transcript.Text(), said);
}

TEST_P(Live, EachPhraseIsAResultOfItsOwn) {
  Speech speech;
  SearchRequest request;
  std::vector<std::string> phrases;
  for (int i = 0; i < 3; ++i) {
    const std::vector<Transcript::Word>& words = speech.Noise(0.45).Say(3).said.words;
    phrases.push_back(
        fmt::format("{} {} {}", words[3 * i].text, words[3 * i + 1].text, words[3 * i + 2].text));
  }
  request.SetPhrases(phrases[0] + '\n' + phrases[1] + '\n' + phrases[2]);
  std::vector<std::string> heard;
  for (const LiveResult& result : Hear(speech, 1000, request).results) {
    if (result.is_final) heard.push_back(result.transcript.Text());
  }
  EXPECT_EQ(heard, phrases);
}

TEST_P(Live, ForcedEndpointsLoseNoWordAndNoTime) {
  Speech speech{22050};
  const std::unique_ptr<LiveStream> stream = Open(speech.rate);
  Heard heard;
  for (int i = 0; i < 40; ++i) {
    const size_t done = speech.samples.size();
    Feed(*stream, std::span(speech.Noise(0.2013).Say(3).samples).subspan(done), 5000, heard);
    stream->EndUtterance();
    CatchUp(*stream, heard);
    ASSERT_EQ(heard.finals.words.size(), speech.said.words.size()) << i;
  }
  ExpectSaid(heard, speech);
  EXPECT_NEAR(heard.finals.duration, speech.now(), 1.0 / kRate);
}

TEST_P(Live, AlternativesSpanUtterancesAndStartWithTheBest) {
  SearchRequest request;
  request.settings.alternatives = 4;
  request.settings.lattice_beam = request.settings.beam = 40;
  const Heard heard = Hear(Conversation(), 5000, request);
  const auto& alternatives = heard.finals.alternatives;
  ASSERT_EQ(alternatives.size(), 4);
  EXPECT_EQ(alternatives[0].text, heard.finals.Text());
  EXPECT_EQ(alternatives[0].words.back().end, heard.finals.words.back().end);
  EXPECT_TRUE(std::ranges::is_sorted(alternatives, {}, &Transcript::Alternative::cost));
}

TEST_P(Live, MemoryAndTimesStayFlat) {
  const Speech speech = Conversation().Say(80).Noise(1);
  const std::unique_ptr<LiveStream> stream = Open();
  size_t early = 0;
  for (int round = 0; round < 12; ++round) {
    if (round == 4) early = mallinfo2().uordblks + mallinfo2().hblkhd;
    Heard heard;
    Feed(*stream, speech.samples, 16000, heard);
    ASSERT_FALSE(heard.finals.words.empty());
    EXPECT_NEAR(heard.finals.words.back().end, round * speech.now() + speech.said.words.back().end,
                0.3);
  }
  EXPECT_LE(mallinfo2().uordblks + mallinfo2().hblkhd, early + (1 << 20));
}

TEST_P(Live, RefusesWhatCannotBeAudioAndGoesOn) {
  const std::unique_ptr<LiveStream> stream = Open();
  EXPECT_TRUE(FailsWith([&] { stream->Accept(std::array{0.0F, NAN}); }, {"NaN"}));
  stream->Finish();
  Heard heard;
  CatchUp(*stream, heard);
  EXPECT_TRUE(heard.results.empty());
  EXPECT_TRUE(FailsWith([&] { stream->Accept(std::array{0.0F}); }, {"finished"}));
  EXPECT_TRUE(FailsWith([&] { Open(16); }, {"sample rate", "16"}));
}

}  // namespace
}  // namespace hearken
