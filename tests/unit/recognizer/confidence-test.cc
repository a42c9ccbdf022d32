#include "recognizer/decoding/confidence.h"

#include <cmath>

#include "graph/fst/token-fst.h"
#include "recognizer/decoding/speech-gate.h"
#include "recognizer/tuning/word-errors.h"
#include "support/test-support.h"

namespace hearken {
namespace {

FrameCosts CostsOf(const std::vector<std::array<float, 3>>& probabilities) {
  Matrix scores(static_cast<int>(probabilities.size()), 3);
  for (int row = 0; row < scores.rows(); ++row) {
    for (int col = 0; col < 3; ++col) scores(row, col) = std::log(probabilities[row][col]);
  }
  FrameCosts costs(3);
  costs.Append(scores);
  return costs;
}

TEST(Confidence, AWordWithNoRivalIsUnsureIfItDoesNotFitTheSound) {
  const FrameCosts costs = CostsOf(
      {{0.01F, 0.98F, 0.01F}, {0.98F, 0.01F, 0.01F}, {0.1F, 0.1F, 0.8F}, {0.1F, 0.2F, 0.7F}});
  const Path path{{1, 1}, {UnitToken(1), kBlankToken, UnitToken(1), UnitToken(1)}};
  const std::vector<WordEvidence> evidence =
      GatherEvidence(costs, path, std::array<WordFrames, 2>{{{0, 1}, {2, 4}}}, 0.03);
  EXPECT_NEAR(evidence[0].peak_cost, -std::log(0.98), 1e-5);
  EXPECT_NEAR(evidence[0].misfit, 0, 1e-5);
  EXPECT_NEAR(evidence[1].peak_cost, -std::log(0.2), 1e-5);
  EXPECT_NEAR(evidence[1].misfit, std::log(8 * 3.5), 1e-5);
  EXPECT_NEAR(evidence[1].greedy_cost, -std::log(0.98 * 0.98 * 0.8 * 0.7) / 2, 1e-5);
  EXPECT_NEAR(Misfit(costs, path), std::log(8 * 3.5) / std::sqrt(2), 1e-5);
  for (const Calibration& calibration : {Calibration(), Calibration{FitConfidenceWeights({})}}) {
    EXPECT_GT(Confidence(evidence[0], calibration), 0.95);
    EXPECT_LT(Confidence(evidence[1], calibration), 0.8);
  }
}

TEST(Confidence, TheFitFindsTheWeightsThatMadeTheWords) {
  const Calibration truth{std::array{1.0F, 0.2F, -0.8F, -1.5F, 0.1F}};
  Random random(1);
  const auto draw = [&](double most) {
    return static_cast<float>(most * std::pow(random.Uniform(), 3));
  };
  std::vector<JudgedWord> words(40000);
  for (JudgedWord& word : words) {
    word.evidence = {1 - draw(1), draw(5), draw(20), draw(2)};
    word.is_right = random.Uniform() < Confidence(word.evidence, truth);
  }
  const std::array<float, 5> weights = FitConfidenceWeights(words);
  for (size_t i = 0; i < weights.size(); ++i)
    EXPECT_NEAR(weights[i], truth.confidence_weights.value()[i], 0.12);
}

TEST(Confidence, WordsThatAreAllRightOrAllWrongGiveFiniteWeights) {
  for (const bool is_right : {true, false}) {
    const Calibration fitted{FitConfidenceWeights(std::vector<JudgedWord>(500, {{}, is_right}))};
    EXPECT_NEAR(Confidence({}, fitted), is_right ? 1 : 0, 0.03);
  }
}

TEST(SpeechGate, MeasuresWhatPlainLoopsDoAndBlanksTheRest) {
  Matrix scores = RandomMatrix(200, 3, 1);
  for (float& score : scores.values()) score -= 1;
  scores(120, 0) = -9;
  const std::vector<float> measures = MeasureSpeech(scores, 0.125);
  const Matrix gated = GateSpeech(scores, 0.125, 4).value_or(Matrix(200, 3));
  for (int frame = 0; frame < scores.rows(); ++frame) {
    float deepest = 0;
    for (int near = std::max(frame - 8, 0); near <= std::min(frame + 8, 199); ++near)
      deepest = std::max(deepest, -scores(near, 0));
    EXPECT_EQ(measures[frame], deepest);
    EXPECT_EQ(gated(frame, 0), std::abs(frame - 120) <= 8 ? scores(frame, 0) : 0);
  }
  EXPECT_FALSE(GateSpeech(scores, 0.125, 0));
}

TEST(MarkRightWords, AWordOfSeveralCharactersNeedsThemAll) {
  Transcript transcript;
  transcript.words = {{"x"}, {"A"}, {"你好"}, {"世界"}, {"c"}};
  EXPECT_EQ(MarkRightWords(ReferenceUnits("a 你好 世人 b c"), transcript, ""),
            (std::vector{false, true, true, false, true}));
}

}  // namespace
}  // namespace hearken
