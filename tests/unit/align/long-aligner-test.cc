#include "align/long-aligner.h"

#include <algorithm>
#include <vector>

#include "align/pieces.h"
#include "align/search-band.h"
#include "base/random.h"
#include "support/test-support.h"
#include "text/romanizer.h"

namespace hearken {
namespace {

constexpr int kUnits = 30;
constexpr double kShift = 0.04;
constexpr int kWordsInSentence = 10;

// Sentences of random words, with the units that a model hears in each frame.
struct Talk {
  explicit Talk(int sentences) {
    for (int i = 0; i < sentences * kWordsInSentence; ++i) {
      if (i % kWordsInSentence == 0) heard.resize(heard.size() + 25);
      starts.push_back(static_cast<int32_t>(heard.size()));
      words.push_back(RandomWord());
      for (const int32_t unit : words.back().spellings[0]) heard.insert(heard.end(), {unit, 0});
    }
    heard.resize(heard.size() + 25);
  }

  TextWord RandomWord() {
    Spelling spelling(3 + random.Below(4));
    for (int32_t& unit : spelling) unit = 1 + random.Below(kUnits - 1);
    return {"", {spelling}};
  }

  // The model mishears that share of the units.
  LongAlignment Align(double wrong_share) {
    Matrix scores(static_cast<int>(heard.size()), kUnits);
    std::ranges::fill(scores.values(), -10.0F);
    for (int frame = 0; frame < scores.rows(); ++frame) {
      scores(frame, heard[frame]) = 0;
      if (heard[frame] != 0 && random.Uniform() < wrong_share)
        scores(frame, 1 + random.Below(kUnits - 1)) = 3;
    }
    LongAligner aligner(kUnits, 0, kShift);
    for (int first = 0; first < scores.rows(); first += 700)
      aligner.Add(first, scores.View().Rows(first, std::min(700, scores.rows() - first)));
    return aligner.Align(scores.rows(), static_cast<int32_t>(words.size()),
                         [&](int32_t i) { return words[i]; });
  }

  std::vector<Piece> Cut(double wrong_share) {
    return CutIntoPieces(Align(wrong_share), std::vector<bool>(words.size()), kShift,
                         kShift * heard.size());
  }

  Random random{1};
  std::vector<TextWord> words;
  std::vector<int32_t> starts;
  std::vector<int32_t> heard;
};

TEST(LongAligner, FindsEveryWordAcrossItsWindows) {
  Talk talk(150);
  ASSERT_GT(kShift * talk.heard.size(), 600);
  const LongAlignment alignment = talk.Align(0);
  ASSERT_EQ(alignment.words.size(), talk.words.size());
  for (size_t i = 0; i < talk.words.size(); ++i)
    ASSERT_EQ(alignment.words[i].begin, talk.starts[i]) << i;
}

TEST(CutIntoPieces, SkipsJustTheWrongSentencesWithAGoodModelOrAPoorOne) {
  for (const double wrong_share : {0.0, 0.3}) {
    Talk talk(60);
    for (int i = 200; i < 210; ++i) talk.words[i] = talk.RandomWord();
    talk.words.erase(talk.words.begin() + 400, talk.words.begin() + 410);
    std::vector<int32_t> kept;
    int32_t next = 0;
    for (const Piece& piece : talk.Cut(wrong_share)) {
      EXPECT_EQ(piece.first_word, std::exchange(next, piece.end_word));
      if (piece.skip_reason != SkipReason::kNone) continue;
      const int32_t said = piece.first_word + (piece.first_word >= 400 ? 10 : 0);
      kept.push_back(said / kWordsInSentence);
      EXPECT_EQ(piece.end_word - piece.first_word, kWordsInSentence);
      EXPECT_NEAR(piece.start, kShift * talk.starts[said] - 0.3, 0.3);
    }
    EXPECT_EQ(next, 590);
    EXPECT_EQ(kept.size(), 58) << wrong_share;
    EXPECT_EQ(std::ranges::count(kept, 20) + std::ranges::count(kept, 40), 0);
  }
}

TEST(CutIntoPieces, LetsNoWildcardHideASentenceThatTheTextLacks) {
  Talk talk(20);
  talk.words[99] = {"1", {}};
  talk.words.erase(talk.words.begin() + 100, talk.words.begin() + 110);
  const double middle = kShift * talk.starts[105];
  for (const Piece& piece : talk.Cut(0))
    EXPECT_FALSE(piece.skip_reason == SkipReason::kNone && piece.start < middle &&
                 middle < piece.end);
}

TEST(LongAligner, AWildcardLeavesTheCostOfChanceAsItIs) {
  Talk talk(10);
  const double plain = talk.Align(0).chance_cost;
  for (const size_t word : {0, 48, 50}) talk.words[word] = {"$5", {}};
  EXPECT_NEAR(talk.Align(0).chance_cost, plain, 0.2 * plain);
}

TEST(CutIntoPieces, SkipsAHeadingThatIsForcedOnMusic) {
  for (const TextWord& heading : {TextWord{"", {{1, 2, 3, 4}}}, TextWord{"#", {}}}) {
    Talk talk(20);
    talk.words.insert(talk.words.begin(), heading);
    talk.heard.insert(talk.heard.begin(), 250, 0);
    for (int32_t unit = 1; unit <= 4; ++unit) talk.heard[size_t{50} * unit] = unit;
    for (const Piece& piece : talk.Cut(0)) {
      if (piece.skip_reason == SkipReason::kNone) {
        EXPECT_GT(piece.start, 10);
      }
    }
  }
}

TEST(MakeDiagonalBand, IsANarrowBandThatHoldsTheWords) {
  Talk talk(200);
  Matrix scores(static_cast<int>(talk.heard.size()), kUnits);
  for (int frame = 0; frame < scores.rows(); ++frame) scores(frame, talk.heard[frame]) = 10;
  FrameCosts costs(kUnits);
  costs.Append(scores);
  const std::vector<WordRange> band = MakeDiagonalBand(2000, costs);
  for (const WordRange& range : band) ASSERT_LT(range.last - range.first, 610);
  const Alignment alignment = AlignWords(talk.words, 0, costs, band);
  for (size_t i = 0; i < talk.words.size(); ++i)
    ASSERT_EQ(alignment.words[i].at(0).begin, talk.starts[i]);
}

TEST(CutIntoPieces, KeepsNothingOfAnotherTextOrOfSilence) {
  Talk other(10);
  for (TextWord& word : other.words) word = other.RandomWord();
  Talk silent(10);
  std::ranges::fill(silent.heard, 0);
  for (Talk* talk : {&other, &silent}) {
    const std::vector<Piece> pieces = talk->Cut(0);
    EXPECT_FALSE(pieces.empty());
    EXPECT_EQ(std::ranges::count(pieces, SkipReason::kNone, &Piece::skip_reason), 0);
  }
}

TEST(CutIntoPieces, JudgesATextAlikeWhateverSilenceSurroundsTheSpeech) {
  for (const bool is_before : {true, false}) {
    Talk talk(24);
    talk.heard.insert(is_before ? talk.heard.begin() : talk.heard.end(), 6000, 0);
    EXPECT_EQ(std::ranges::count(talk.Cut(0), SkipReason::kNone, &Piece::skip_reason), 24)
        << is_before;
    for (TextWord& word : talk.words) word = talk.RandomWord();
    EXPECT_EQ(std::ranges::count(talk.Cut(0), SkipReason::kNone, &Piece::skip_reason), 0)
        << is_before;
  }
}

TEST(Romanizer, WritesWordsAsTheySound) {
  const Romanizer romanize;
  EXPECT_EQ(romanize("Шапка"), "shapka");
  EXPECT_EQ(romanize("año"), "ano");
  EXPECT_EQ(romanize("你好"), "nihao");
  EXPECT_EQ(romanize("12"), "");
}

}  // namespace
}  // namespace hearken
