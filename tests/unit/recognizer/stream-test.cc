#include "recognizer/stream/stream.h"

#include "recognizer/models/model-directory.h"
#include "recognizer/tone-speech.h"
#include "support/test-support.h"

namespace hearken {
namespace {

// Gives the wrapped encoder's scores at half its frame rate, and refuses inputs of one length.
class HalfRateEncoder final : public Encoder {
 public:
  HalfRateEncoder(std::unique_ptr<const Encoder> inner, int refused_frames)
      : inner_(std::move(inner)), refused_frames_(refused_frames) {}

  int input_dim() const override { return inner_->input_dim(); }
  int output_dim() const override { return inner_->output_dim(); }
  int subsampling() const override { return 2; }
  int OutputFrames(int input_frames) const override { return input_frames / 2; }
  size_t BatchBytes(Sequences inputs, const Backend& backend) const override {
    return inner_->BatchBytes(inputs, backend);
  }

  std::vector<Matrix> Forward(Sequences inputs, Workspace& workspace) const override {
    if (std::ranges::count(inputs, refused_frames_, &ConstMatrixView::rows) > 0)
      throw Error("refused");
    std::vector<Matrix> outputs = inner_->Forward(inputs, workspace);
    for (Matrix& full : outputs) {
      Matrix half(full.rows() / 2, full.cols());
      for (int row = 0; row < half.rows(); ++row) {
        std::ranges::copy(full.Row(2 * row + (full(2 * row + 1, 0) < full(2 * row, 0) ? 1 : 0)),
                          &half(row, 0));
      }
      full = std::move(half);
    }
    return outputs;
  }

 private:
  std::unique_ptr<const Encoder> inner_;
  int refused_frames_;
};

class Streaming : public testing::Test {
 protected:
  struct Heard {
    Transcript transcript;
    std::vector<ScoreChunk> scores;
    size_t words_before_the_end = 0;

    bool Take(Stream::Update update) {
      transcript.Extend(std::move(update.transcript));
      scores.insert(scores.end(), update.scores.begin(), update.scores.end());
      return update.ended;
    }
  };

  SegmentSearch MakeSearch() const {
    DecoderSettings settings = ModelDecoderSettings();
    settings.times = true;
    settings.frame_shift = model_.frame_shift();
    return {stored_.graph, settings, nullptr};
  }

  Heard Hear(std::span<const float> samples, double longest, size_t block = SIZE_MAX) {
    EncoderRunner runner(*model_.encoder, *backend_);
    SegmentBatcher batcher(model_, runner);
    SegmentSearch search = MakeSearch();
    Stream stream(batcher, {&search, true, longest});
    Heard heard;
    while (!samples.empty()) {
      stream.Accept(samples.first(std::min(block, samples.size())));
      stream.Accept({});
      samples = samples.subspan(std::min(block, samples.size()));
      EXPECT_FALSE(heard.Take(stream.Poll()));
    }
    heard.words_before_the_end = heard.transcript.words.size();
    stream.Finish();
    batcher.Flush();
    EXPECT_TRUE(heard.Take(stream.Poll()));
    return heard;
  }

  void ExpectHeard(const Speech& speech, double longest) {
    const Transcript heard = Hear(speech.samples, longest).transcript;
    ASSERT_EQ(heard.Text(), speech.said.Text()) << longest;
    for (size_t i = 0; i < heard.words.size(); ++i) {
      EXPECT_NEAR(heard.words[i].start, speech.said.words[i].start, 0.15) << i;
      EXPECT_NEAR(heard.words[i].end, speech.said.words[i].end, 0.15) << i;
    }
    EXPECT_DOUBLE_EQ(heard.duration, speech.now());
  }

  const StoredModel stored_{ToneModel()};
  std::unique_ptr<Backend> backend_ = OpenBackend({.num_threads = 1});
  AcousticModel model_ = stored_.acoustic.Load(*backend_);
};

TEST_F(Streaming, NoWordIsLostOrDoubledAtPauses) {
  Speech speech;
  for (const double pause : {2.5, 0.3, 0.9, 0.5, 0.4, 6.0, 0.3}) speech.Noise(pause).Say(10);
  ExpectHeard(speech, 5);
}

TEST_F(Streaming, NoWordIsLostOrDoubledWhereThereIsNoPause) {
  const Speech speech = Speech().Noise(1.01).Say(200);
  for (const double longest : {3.0, 3.37, 4.61, 20.0}) ExpectHeard(speech, longest);
}

TEST_F(Streaming, EachFrameOfUnbrokenSpeechIsScoredOnce) {
  const Speech speech = Speech().Say(100);
  const std::vector<ScoreChunk> chunks = Hear(speech.samples, 3.37).scores;
  ASSERT_GE(chunks.size(), 8);
  int64_t next = 0;
  for (const ScoreChunk& chunk : chunks) {
    EXPECT_EQ(chunk.first_frame, next);
    EXPECT_EQ(chunk.continues, &chunk != &chunks.back());
    next += chunk.scores.rows();
  }
  EXPECT_NEAR(next, speech.now() / model_.frame_shift(), 2);
}

TEST_F(Streaming, WordsComeBeforeTheEndAndDoNotDependOnTheBlocks) {
  Speech speech;
  for (int i = 0; i < 20; ++i) speech.Noise(1).Say(3);
  const Heard whole = Hear(speech.samples, 20);
  const Heard in_blocks = Hear(speech.samples, 20, 777);
  EXPECT_GE(in_blocks.words_before_the_end, 40);
  EXPECT_EQ(FormatCtm("a", in_blocks.transcript), FormatCtm("a", whole.transcript));
  EXPECT_EQ(whole.transcript.Text(), speech.said.Text());
}

TEST_F(Streaming, TakesAnEncoderThatSubsamples) {
  model_.encoder = std::make_unique<HalfRateEncoder>(std::move(model_.encoder), -1);
  ExpectHeard(Speech().Noise(2).Say(10).Noise(3).Say(60), 5);
}

TEST_F(Streaming, AStreamThatFailsCostsTheOthersInItsBatchNothing) {
  model_.encoder = std::make_unique<HalfRateEncoder>(std::move(model_.encoder), 7);
  EncoderRunner runner(*model_.encoder, *backend_);
  SegmentBatcher batcher(model_, runner);
  SegmentSearch search = MakeSearch();
  Stream good(batcher, {&search}), bad(batcher, {&search});
  const Speech speech = Speech().Say(8);
  good.Accept(speech.samples);
  good.Finish();
  bad.AcceptInput(Matrix(7, model_.encoder->input_dim()));
  EXPECT_FALSE(good.Poll().ended);
  batcher.Flush();
  EXPECT_TRUE(FailsWith([&] { bad.Poll(); }, {"refused"}));
  EXPECT_EQ(good.Poll().transcript.Text(), speech.said.Text());
}

}  // namespace

}  // namespace hearken
