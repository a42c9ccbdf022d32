#include <algorithm>
#include <cmath>

#include "align/boundaries.h"
#include "align/ranking.h"
#include "align/search-band.h"
#include "align/suspect-spans.h"
#include "base/random.h"
#include "base/strings.h"
#include "support/test-support.h"

namespace hearken {
namespace {

std::vector<WordRange> Everywhere(std::span<const TextWord> words, const FrameCosts& costs) {
  return std::vector<WordRange>(costs.frames(), {0, static_cast<int32_t>(words.size())});
}

FrameCosts CostsOf(const Matrix& scores) {
  FrameCosts costs(scores.cols());
  costs.Append(scores);
  return costs;
}

std::vector<TextWord> RandomWords(Random& random, int count, int units, int longest, int ways) {
  std::vector<TextWord> words(count);
  for (TextWord& word : words) {
    word.spellings.resize(1 + random.Below(ways));
    for (Spelling& spelling : word.spellings) {
      spelling.resize(1 + random.Below(longest));
      for (int32_t& unit : spelling) unit = 1 + random.Below(units);
    }
  }
  return words;
}

// Whether the units are the words, with any separators around them.
bool Says(std::span<const int32_t> units, std::span<const TextWord> words, int32_t separator) {
  while (!units.empty() && units[0] == separator) units = units.subspan(1);
  if (words.empty()) return units.empty();
  return std::ranges::any_of(words[0].spellings, [&](const Spelling& spelling) {
    return spelling.size() <= units.size() &&
           std::ranges::equal(spelling, units.first(spelling.size())) &&
           Says(units.subspan(spelling.size()), words.subspan(1), separator);
  });
}

TEST(Aligner, FindsTheBestOfAllLabellingsOfTheFrames) {
  constexpr int kFrames = 6;
  constexpr int kUnits = 4;
  int checked = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const int32_t separator = seed % 2 == 0 ? 0 : 3;
    const std::vector<TextWord> words = RandomWords(random, 1 + random.Below(3), 2, 2, 2);
    const Matrix scores = RandomMatrix(kFrames, kUnits, seed, 5);
    double least = INFINITY;
    std::vector<Spike> best;
    for (int code = 0; code < 1 << 2 * kFrames; ++code) {
      std::vector<int32_t> units;
      std::vector<Spike> spikes;
      double cost = 0;
      for (int frame = 0, last = 0; frame < kFrames; ++frame) {
        const int unit = code >> 2 * frame & 3;
        cost += std::ranges::max(scores.Row(frame)) - scores(frame, unit);
        if (std::exchange(last, unit) != unit && unit != 0) {
          units.push_back(unit);
          spikes.push_back({unit, frame, frame});
        }
        if (unit != 0) ++spikes.back().end;
      }
      if (cost < least && Says(units, words, separator)) least = cost, best = spikes;
    }
    if (std::isinf(least)) continue;
    std::erase_if(best, [&](const Spike& spike) { return spike.unit == separator; });
    const FrameCosts costs = CostsOf(scores);
    const Alignment found =
        AlignWords(words, separator, costs, Everywhere(words, costs), {.gap = 1e6, .skip = 1e6});
    std::vector<Spike> spikes;
    for (const auto& word : found.words) spikes.insert(spikes.end(), word.begin(), word.end());
    EXPECT_NEAR(found.cost, least, 1e-4) << seed;
    EXPECT_EQ(spikes, best) << seed;
    ++checked;
  }
  EXPECT_GT(checked, 30);
}

// Tries every way to give frames to words of one unit, or to none, with the mismatch' costs.
double CheapestWay(const FrameCosts& costs, std::span<const TextWord> words,
                   const MismatchCosts& price, int frame, int32_t last_unit) {
  double least = INFINITY;
  double pause = 0;
  double gap = 0;
  for (int begin = frame; begin <= costs.frames(); ++begin) {
    double skipping = price.skip;
    for (size_t next = 0; next <= words.size(); ++next, skipping += price.skipped_unit) {
      double cost = next == 0 ? std::min(pause, price.gap + gap) : skipping + gap;
      if (next == words.size()) {
        if (begin == costs.frames()) least = std::min(least, cost);
        break;
      }
      const int32_t unit = words[next].spellings[0][0];
      if (begin == frame && (next > 0 || unit == last_unit)) continue;
      for (int end = begin + 1; end <= costs.frames(); ++end) {
        cost += costs.Cost(end - 1, unit);
        least =
            std::min(least, cost + CheapestWay(costs, words.subspan(next + 1), price, end, unit));
      }
    }
    if (begin == costs.frames()) break;
    pause += costs.Cost(begin, 0);
    gap += std::min(costs.Cost(begin, 0), price.gap_frame);
  }
  return least;
}

TEST(Aligner, PricesGapsAndSkipsAsAnExhaustiveSearchDoes) {
  const MismatchCosts price{.gap = 1.5, .gap_frame = 0.5, .skip = 2, .skipped_unit = 0.25};
  int with_skips = 0;
  for (uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const std::vector<TextWord> words = RandomWords(random, 4, 3, 1, 1);
    const FrameCosts costs = CostsOf(RandomMatrix(1 + random.Below(11), 4, seed, 3));
    const Alignment found = AlignWords(words, 0, costs, Everywhere(words, costs), price);
    EXPECT_NEAR(found.cost, CheapestWay(costs, words, price, 0, 0), 1e-4) << seed;
    with_skips += std::ranges::count(found.words, std::vector<Spike>()) > 0 ? 1 : 0;
  }
  EXPECT_GT(with_skips, 10);
}

TEST(FrameCosts, UnitsBeyondThoseKeptCostAsTheLastKept) {
  Matrix scores(1, 40);
  for (int unit = 0; unit < 40; ++unit) scores(0, unit) = static_cast<float>(unit - 40);
  FrameCosts costs = CostsOf(scores);
  costs.Resize(2);
  std::vector<float> row(40);
  costs.Expand(0, row);
  for (int unit = 0; unit < 40; ++unit) {
    EXPECT_EQ(row[unit], std::min(39 - unit, 15));
    EXPECT_EQ(costs.Cost(0, unit), row[unit]);
  }
  EXPECT_NEAR(costs.Probability(0, 38), std::exp(-2), 1e-6);
  EXPECT_EQ(costs.Best(1), 0);
}

// A frame for each unit, at which the others are 8 less likely.
void Say(int32_t unit, FrameCosts& costs) {
  Matrix scores(1, costs.units());
  for (int other = 0; other < costs.units(); ++other) scores(0, other) = other == unit ? 0 : -8;
  costs.Append(scores);
}

TEST(SearchBand, KeepsItsWayThroughNoiseAndWhatOnlyTextOrSpeechHas) {
  constexpr int kLetters = 12;
  Random random(1);
  const std::vector<TextWord> words = RandomWords(random, 700, kLetters, 5, 1);
  FrameCosts costs(kLetters + 1);
  std::vector<int32_t> begins(words.size(), -1);
  const auto say = [&](const TextWord& word) {
    for (const int32_t unit : word.spellings[0]) {
      Say(random.Below(10) == 0 ? 1 + random.Below(kLetters) : unit, costs);
      Say(0, costs);
    }
  };
  for (size_t i = 0; i < words.size(); ++i) {
    if (i == 100) std::ranges::for_each(RandomWords(random, 100, kLetters, 5, 1), say);
    if (i == 200) costs.Append(RandomMatrix(200, kLetters + 1, 1, 4));
    if ((i >= 200 && i < 230) || (i >= 400 && i < 600)) continue;
    begins[i] = costs.frames();
    say(words[i]);
  }
  const std::vector<WordRange> band = FindSearchBand(words, 0, costs);
  const Alignment found = AlignWords(words, 0, costs, band);
  EXPECT_EQ(found.cost, AlignWords(words, 0, costs, Everywhere(words, costs)).cost);
  int right = 0;
  int invented = 0;
  for (size_t i = 0; i < words.size(); ++i) {
    if (found.words[i].empty()) continue;
    right += std::abs(found.words[i][0].begin - begins[i]) <= 2 ? 1 : 0;
    invented += i >= 400 && i < 600 ? 1 : 0;
  }
  EXPECT_GE(right, 460);  // Of 470.
  EXPECT_LE(invented, 2);
  const WordRange middle = band[begins[310]];
  EXPECT_LT(middle.last - middle.first, 120);
}

TEST(SearchBand, OneTooWideForMemoryIsRefused) {
  const std::vector<TextWord> words(30000, {"", {{1, 2, 1, 2, 1, 2}}});
  FrameCosts costs(3);
  costs.Resize(200000);
  EXPECT_TRUE(FailsWith([&] { AlignWords(words, 0, costs, FindSearchBand(words, 0, costs)); },
                        {"matches nothing"}));
}

// Each character of `speech` is a frame; _ is the blank.
struct Example {
  Example(std::string_view text, std::string_view speech)
      : tokens(TokenList::Read({dir.Write("tokens.txt", "<blk>\n|\na\nb\nc\nd\n")})) {
    for (const std::string_view word : SplitWords(text)) {
      words.push_back({std::string(word), Spell(tokens, word)});
    }
    for (const char c : speech) Say(tokens.units().Find({&c, 1}).value_or(0), costs);
    alignment = AlignWords(words, tokens.separator(), costs, Everywhere(words, costs));
  }

  std::string SuspectSpans() const {
    std::string text;
    for (const SuspectSpan& suspect : FindSuspectSpans(words, alignment, costs, tokens, 10)) {
      text += fmt::format("[{} {}-{} {}/{}]", suspect.first_word, suspect.begin, suspect.end,
                          suspect.text, suspect.heard);
    }
    return text;
  }

  TempDir dir;
  TokenList tokens;
  std::vector<TextWord> words;
  FrameCosts costs{6};
  Alignment alignment;
};

TEST(Aligner, AWordWithoutASpellingTakesTheSpeechBetweenItsNeighbours) {
  const Example example("ab 42 ba", "_ab_|__cd_c__|ba_");
  EXPECT_EQ(example.alignment.words[1], (std::vector<Spike>{{kWildcard, 7, 11}}));
  EXPECT_EQ(example.SuspectSpans(), "[0 0-17 /]");
}

TEST(Boundaries, UnitsMeetHalfwayExceptAtAPauseBetweenWords) {
  const Example example("ab c d", "___aa__b_|__c________d_");
  const Transcript found =
      DrawBoundaries(example.words, example.alignment, example.costs, example.tokens, 0.05);
  EXPECT_EQ(FormatCtm("u", found),
            FormatCtm("u", {.words = {{"ab", 0.11, 0.5}, {"c", 0.5, 0.76}, {"d", 1.01, 1.15}},
                            .units = {},
                            .alternatives = {}}));
  ASSERT_EQ(found.units.size(), 4);
  EXPECT_NEAR(found.units[0].end, 0.3, 1e-9);
  EXPECT_EQ(found.units[1].start, found.units[0].end);
}

TEST(SuspectSpan, SayWhereAndWhatWasHeard) {
  EXPECT_EQ(Example("ab aba ba", "ab|cdc|ba").SuspectSpans(), "[1 3-6 aba/cdc]");
  EXPECT_EQ(Example("ab ba", "ab|cdc|ba").SuspectSpans(), "[1 2-7 /cdc]");
  EXPECT_EQ(Example("ab cdcdcdcd ba", "ab|ba").SuspectSpans(), "[1 2-2 cdcdcdcd/]");
  EXPECT_EQ(Example("ab ba ab ba ab ba", "ab|cdc|ba|ab|ba|ab|dcdc|ba").SuspectSpans(),
            "[5 18-24 /dcdc][1 2-7 /cdc]");
}

TEST(Ranking, NoCellStartsAFormulaOrBreaksItsRow) {
  const std::string table = FormatRanking(
      {{1, "=a", 0, 1, 2, "-b\tc", "\"d\n", " @e"}, {2, "f", 0, 1, 1, "g;+h", "i, =j", "\xff"}});
  EXPECT_EQ(table.substr(table.find('\n') + 1),
            "2.0\tf\t0.00\t1.00\t1\tg;'+h\ti, '=j\t\ufffd\n"
            "1.0\t'=a\t0.00\t1.00\t2\t'-b c\t'\"d \t '@e\n");
}

}  // namespace
}  // namespace hearken
