#include "feat/fbank-frontend.h"

#include "feat/transform/cmvn.h"
#include "feat/transform/deltas.h"
#include "feat/transform/frames.h"
#include "recognizer/tone-speech.h"
#include "support/test-support.h"

namespace hearken {
namespace {

TEST(FbankFrontend, EqualsThePipelineOfToolsInEachOrder) {
  const Matrix samples = RandomMatrix(1, 4000, 1, 2000);
  for (const InputStep step : {InputStep::kNormalize, InputStep::kStack, InputStep::kSubsample}) {
    FbankFrontendOptions options;
    options.features.frame.dither = 0;
    options.input.options = {.normalize = Normalization::kUtterance,
                             .stack = 4,
                             .left_context = 1,
                             .deltas_after = step};
    Matrix expected = Fbank(options.features).Compute(samples.values(), 0);
    DoubleMatrix stats;
    AccumulateCmvnStats(expected, stats);
    ApplyCmvn(stats, true, expected);
    if (step == InputStep::kNormalize) expected = AddDeltas(expected, {});
    expected = SpliceFrames(expected, 1, 2);
    if (step == InputStep::kStack) expected = AddDeltas(expected, {});
    expected = SubsampleFrames(expected, 3, 0);
    if (step == InputStep::kSubsample) expected = AddDeltas(expected, {});

    const FbankFrontend frontend(options);
    FrontendState state;
    EXPECT_EQ(frontend.Compute(samples.values(), state).rows, expected) << EnumName(step);
    EXPECT_TRUE(
        frontend.Compute(samples.values().first(frontend.frame_length() - 1), state).rows.empty());
    EXPECT_EQ(frontend.Compute(samples.values().first(frontend.frame_length()), state).rows.rows(),
              1);
  }
}

std::vector<float> Scaled(std::vector<float> samples, float gain) {
  for (float& sample : samples) sample *= gain;
  return samples;
}

std::vector<float> Joined(std::vector<float> first, const std::vector<float>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Words over a steady background, whose length is a whole number of frames.
std::vector<float> Words(int count) {
  std::vector<float> samples = Speech().Noise(0.2).Say(count).Noise(0.2).samples;
  Random random(2);
  for (float& sample : samples) sample += static_cast<float>(random.Uniform(-1500, 1500));
  samples.resize(samples.size() / 480 * 480);
  return samples;
}

FbankFrontendOptions OptionsFor(Normalization normalize, const std::vector<float>& corpus) {
  FbankFrontendOptions options;
  options.input.options = {.normalize = normalize, .delta_order = 0, .stack = 1, .subsample = 1};
  if (normalize != Normalization::kUtterance)
    AccumulateTrainingStats(normalize, Fbank(options.features).Compute(corpus, 0),
                            options.input.stats);
  return options;
}

FrontendOutput Hear(const FbankFrontendOptions& options, const std::vector<float>& samples) {
  FrontendState state;
  return FbankFrontend(options).Compute(samples, state);
}

TEST(FbankFrontend, AStreamGivesTheSameRowsInBlocksOfAnySize) {
  const std::vector<float> samples = Speech().Noise(0.11).Say(4).samples;
  for (const auto [deltas, stack, left, subsample] :
       {std::array{0, 1, 0, 1}, {2, 3, 1, 3}, {1, 4, 0, 4}, {1, 1, 0, 5}, {0, 5, 4, 2}}) {
    FbankFrontendOptions options = OptionsFor(Normalization::kCausal, Words(30));
    NetInputOptions& input = options.input.options;
    std::tie(input.delta_order, input.stack, input.left_context, input.subsample) =
        std::tie(deltas, stack, left, subsample);
    const FbankFrontend frontend(options);
    for (const size_t block : {1, 161, 1000, 100000}) {
      const std::unique_ptr<FrontendStream> stream = frontend.OpenStream();
      Matrix rows;
      for (size_t done = 0; done < samples.size(); done += block)
        rows.AppendRows(stream->Push(
            std::span(samples).subspan(done, std::min(block, samples.size() - done)), false));
      const int early = rows.rows();
      rows.AppendRows(stream->Push({}, true));
      EXPECT_TRUE(rows == Hear(options, samples).rows) << subsample << ' ' << block;
      EXPECT_GE(early, rows.rows() - 3);
    }
  }
}

TEST(FbankFrontend, CausalNormalisationIgnoresGain) {
  const FbankFrontendOptions options = OptionsFor(Normalization::kCausal, Words(30));
  EXPECT_TRUE(MatricesNear(Hear(options, Scaled(Words(8), 0.03F)).rows,
                           Hear(options, Words(8)).rows, 0.02));
}

class EachNormalization : public testing::TestWithParam<Normalization> {
 protected:
  const std::vector<float> words_ = Words(8);
  FbankFrontendOptions options_ = OptionsFor(GetParam(), Words(30));
};
INSTANTIATE_TEST_SUITE_P(FbankFrontend, EachNormalization,
                         testing::Values(Normalization::kSpeaker, Normalization::kUtterance,
                                         Normalization::kGlobal, Normalization::kSpeech),
                         [](const auto& param) { return std::string(EnumName(param.param)); });

TEST_P(EachNormalization, GainChangesNothing) {
  for (const float gain : {30.0F, 3e-3F, 1e-7F})
    EXPECT_TRUE(
        MatricesNear(Hear(options_, Scaled(words_, gain)).rows, Hear(options_, words_).rows, 2e-3))
        << gain;
}

TEST_P(EachNormalization, DigitalSilenceStaysOutOfTheStatistics) {
  const std::vector<float> zeros(kRate);
  const Matrix alone = Hear(options_, words_).rows;
  const FrontendOutput padded = Hear(options_, Joined(Joined(zeros, words_), zeros));
  EXPECT_TRUE(
      MatricesNear(padded.rows.View().Rows(100 - padded.first_row, alone.rows()), alone, 0.25));
  EXPECT_EQ(padded.first_row, GetParam() == Normalization::kSpeech ? 0 : 100);
}

TEST_P(EachNormalization, FollowsASpeakerWhoIsQuieter) {
  const Matrix alone = Hear(options_, words_).rows;
  const int start = static_cast<int>(words_.size() / 160);
  const Matrix both = Hear(options_, Joined(words_, Scaled(words_, 0.05F))).rows;
  for (const int offset : {0, start}) {
    double distance = 0;
    for (int row = 25; row < alone.rows() - 25; ++row) {
      for (int col = 0; col < alone.cols(); ++col)
        distance += std::abs(both(offset + row, col) - alone(row, col));
    }
    // One set of statistics for both would leave each about 1 away.
    EXPECT_LT(distance / (alone.rows() - 50) / alone.cols(), 0.2) << offset;
  }

  FrontendState state;
  const FbankFrontend frontend(options_);
  frontend.Compute(words_, state);
  EXPECT_TRUE(MatricesNear(frontend.Compute(Scaled(words_, 0.05F), state).rows, alone, 2e-3));
}

TEST_P(EachNormalization, GainChangesNothingInALaterSegment) {
  const FbankFrontend frontend(options_);
  const auto second = [&](float gain) {
    FrontendState state;
    frontend.Compute(Scaled(words_, gain), state);
    return frontend.Compute(Scaled(words_, 0.8F * gain), state).rows;
  };
  for (const float gain : {2e-3F, 3e-3F, 1e-6F})
    EXPECT_TRUE(MatricesNear(second(gain), second(1), 2e-3));
}

TEST_P(EachNormalization, SilenceAloneIsFinite) {
  EXPECT_TRUE(AllFinite(Hear(options_, std::vector<float>(3000)).rows));
}

TEST(FbankFrontend, AModelWhoseCorpusHadDigitalSilenceStillGetsIt) {
  const std::vector<float> zeros(kRate / 4);
  const std::vector<float> padded = Joined(Joined(zeros, Words(8)), zeros);
  const FbankFrontendOptions options = OptionsFor(Normalization::kSpeaker, padded);
  const FrontendOutput output = Hear(options, padded);
  EXPECT_EQ(output.first_row, 0);
  Matrix expected = Fbank(options.features).Compute(padded, 0);
  ApplyCmvn(options.input.stats, true, expected);
  EXPECT_TRUE(MatricesNear(output.rows.View().Rows(50, 100), expected.View().Rows(50, 100), 0.35));
}

TEST(FbankFrontend, GainChangesNothingWithoutLogarithms) {
  FbankFrontendOptions options = OptionsFor(Normalization::kUtterance, {});
  options.features.use_log = false;
  options.input.options.normalize = Normalization::kGlobal;
  AccumulateCmvnStats(Fbank(options.features).Compute(Words(30), 0), options.input.stats);
  EXPECT_TRUE(MatricesNear(Hear(options, Scaled(Words(8), 0.01F)).rows,
                           Hear(options, Words(8)).rows, 2e-3));
}

TEST(SpeakerTurns, OneSpeakerWithPausesAndAClickIsOneTurn) {
  std::vector<float> samples =
      Joined(Joined(Words(8), Speech().Noise(0.5, 1500).samples), Words(8));
  samples[Words(8).size() + 4000] = 30000;
  EXPECT_EQ(FindSpeakerTurns(Fbank({}).Compute(samples, 0)).size(), 1);
}

}  // namespace

}  // namespace hearken
