#include <cmath>
#include <set>

#include "base/random.h"
#include "lattice/bayes-risk.h"
#include "lattice/determinize.h"
#include "lattice/hypotheses.h"
#include "lattice/lattice-io.h"
#include "lattice/select-paths.h"
#include "lattice/word-lattice.h"
#include "scoring/error-rate.h"
#include "support/test-support.h"
#include "table/table.h"

namespace hearken {
namespace {

Lattice Parse(std::string bytes) {
  Input input = Input::FromBytes(std::move(bytes), "test");
  return ReadLattice(input);
}

std::string Print(const Lattice& lattice, bool binary, LatticeForm form = LatticeForm::kCompact) {
  std::string bytes;
  Output output = Output::ToBytes(bytes);
  WriteLattice(output, binary, form, lattice);
  output.Close();
  return bytes;
}

// Topologically sorted, with arcs that lack a word or tokens, and states that lead nowhere.
Lattice RandomLattice(int states, uint64_t seed) {
  Random random(seed);
  Lattice lattice;
  const auto weight = [&] {
    std::vector<int32_t> tokens(random.Below(4));
    for (int32_t& token : tokens) token = 1 + random.Below(2);
    const double graph = random.Uniform(0, 2);
    return lattice.MakeWeight(graph, random.Uniform(-2, 2), tokens);
  };
  for (int state = 0; state < states; ++state) {
    const bool last = state == states - 1;
    lattice.finals.push_back(last || random.Below(5) == 0 ? weight() : kNotFinal);
    for (int left = last ? 0 : state == 0 ? 3 : random.Below(5); left > 0; --left) {
      const int target = std::min(state + 1 + random.Below(3), states - 1);
      lattice.arcs.push_back({state, target, random.Below(3), weight()});
    }
  }
  return lattice;
}

// Sequences of two words in which the word `distance` before the end is 1. Telling them apart
// takes 2^distance deterministic states. Word 2 costs `cost`.
Lattice ExplodingLattice(int length, int distance, float cost) {
  Lattice lattice;
  const auto id = [&](int time, int since) { return time * (distance + 1) + since; };
  lattice.finals.assign(id(length + 1, 0), kNotFinal);
  for (int time = 0; time < length; ++time) {
    for (int since = 0; since < distance; ++since) {
      const int next = id(time + 1, since == 0 ? 0 : since + 1);
      lattice.arcs.push_back({id(time, since), next, 1, {}});
      lattice.arcs.push_back({id(time, since), next, 2, {0, cost}});
      if (since == 0) lattice.arcs.push_back({id(time, 0), id(time + 1, 1), 1, {}});
    }
    lattice.finals[id(time + 1, distance)] = time + 1 == length ? LatticeWeight() : kNotFinal;
    lattice.arcs.push_back({id(time, distance), id(time + 1, distance), 1, {}});
    lattice.arcs.push_back({id(time, distance), id(time + 1, distance), 3, {0, cost}});
  }
  return lattice;
}

TEST(LatticeIo, RoundTripsInAllFourForms) {
  for (int seed = 0; seed < 20; ++seed) {
    const Lattice lattice = RandomLattice(7, seed);
    const Hypotheses expected = ListPaths(lattice);
    for (const bool binary : {false, true}) {
      EXPECT_EQ(Print(Parse(Print(lattice, binary)), true), Print(lattice, true));
      const Hypotheses actual = ListPaths(Parse(Print(lattice, binary, LatticeForm::kExpanded)));
      EXPECT_EQ(actual.path_count(), expected.path_count());
      ExpectBeamOf(actual, expected, kInfiniteCost);
      EXPECT_EQ(Parse(Print(Lattice(), binary)).state_count(), 0);
    }
  }
}

TEST(LatticeIo, ReadsTextInAnyOrderWithAnyStateNumbers) {
  Lattice lattice = Parse("\r\n2000000000 7 5 1,2,3_4\r\n3\r\n7 3 9 6\r\n\r\n");
  ASSERT_EQ(lattice.state_count(), 3);
  EXPECT_EQ(Print(lattice, false), "\n2\t1\t5\t1,2,3_4\n0\n1\t0\t6\t0,0,9\n\n");
  ASSERT_TRUE(SortTopologically(lattice));
  ExpectSamePath(BestPath(lattice).value_or(Path()), {{5, 6}, {3, 4, 9}, 1, 2});
}

TEST(LatticeIo, SaysWhatIsWrongWithText) {
  EXPECT_TRUE(FailsWith([] { Parse("\n0 1 2\n1 x\n"); }, {"line 2", "weight", "\"x\""}));
  EXPECT_TRUE(FailsWith([] { Parse("\n0 -1 2\n"); }, {"line 1", "\"-1\""}));
  EXPECT_TRUE(FailsWith([] { Parse("\n0 1 2 nan,0,\n"); }, {"nan"}));
  EXPECT_TRUE(FailsWith([] { Parse("\n0 1 2 3 4 5,6\n"); }, {"line 1", "expected"}));
  EXPECT_TRUE(FailsWith([] { Parse("\n0 1 2 0,0,1_1\n1 0,0,1"); }, {"cut short"}));
  EXPECT_TRUE(FailsWith([] { Parse("[ 1 2 ]\n"); }, {"expected a lattice"}));
}

TEST(LatticeIo, RefusesOrSurvivesDamageAtEveryByte) {
  for (const LatticeForm form : {LatticeForm::kCompact, LatticeForm::kExpanded}) {
    const std::string bytes = Print(RandomLattice(3, 1), true, form);
    int refused = 0;
    for (size_t i = 0; i < bytes.size(); ++i) {
      EXPECT_THROW(Parse(bytes.substr(0, i)), Error) << i;
      for (const char value : {'\0', '\x7F', '\xFF'}) {
        std::string changed = bytes;
        changed[i] = value;
        try {
          Lattice lattice = Parse(changed);
          if (SortTopologically(lattice)) BestPath(lattice);
        } catch (const Error&) {
          ++refused;
        }
      }
    }
    EXPECT_GT(refused, 100);
  }
}

TEST(Lattice, BestPathFollowsScalesAndPenalties) {
  for (int seed = 0; seed < 30; ++seed) {
    Lattice lattice = RandomLattice(8, seed);
    Hypotheses expected;
    for (auto [words, path] : ListPaths(lattice, 0.3 / 2).best) {
      path.graph_cost = 2 * path.graph_cost + 0.8 * std::ssize(words);
      path.acoustic_cost *= 0.3;
      expected.Add(path);
    }
    ScaleLattice({.graph = 2, .acoustic = 0.3, .word_penalty = 0.8}, lattice);
    const std::optional<Path> best = BestPath(lattice);
    ASSERT_EQ(best.has_value(), !expected.best.empty());
    if (best) ExpectSamePath(*best, expected.Best());
  }
}

TEST(Lattice, ScalingKeepsCostsFiniteAndStatesNotFinal) {
  Lattice lattice = Parse("\n0 1 1 1,3e38,1\n1\n\n");
  ScaleLattice({.graph = 0, .acoustic = 7}, lattice);
  EXPECT_EQ(Print(lattice, false), "\n0\t1\t1\t0,3.4028235e+38,1\n1\n\n");
}

TEST(Determinize, KeepsTheBestPathOfEachSequenceInTheBeam) {
  for (int seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    const Lattice lattice = RandomLattice(3 + seed % 8, seed);
    const DeterminizeOptions options{0.6, seed % 4 == 0 ? kInfiniteCost : seed % 7, 1e-5};
    const Hypotheses all = ListPaths(lattice, options.acoustic_scale);
    const Determinized result = Determinize(lattice, options);
    EXPECT_FALSE(result.narrowed);
    const Hypotheses kept = ListPaths(result.lattice, all.scale);
    ExpectBeamOf(kept, all, options.beam);
    EXPECT_EQ(kept.path_count(), std::ssize(kept.best));
    for (const LatticeArc& arc : result.lattice.arcs) {
      EXPECT_NE(arc.word, 0);
      const auto twin = [&](auto& other) {
        return other.source == arc.source && other.word == arc.word;
      };
      EXPECT_EQ(std::count_if(result.lattice.arcs.begin(), result.lattice.arcs.end(), twin), 1);
    }

    const Lattice minimal = Minimize(result.lattice, options, seed % 3 != 0);
    EXPECT_LE(minimal.state_count(), result.lattice.state_count());
    EXPECT_EQ(ListPaths(minimal).path_count(), kept.path_count());
    ExpectBeamOf(ListPaths(minimal, all.scale), kept, kInfiniteCost);
  }
}

TEST(Determinize, DropsWhatIsBeyondTheBeam) {
  const Lattice lattice = Parse("\n0 1 1 0,0,\n0 1 2 2,0,\n0 1 3 0,8,\n0 1 4 5,0,\n1\n\n");
  const Lattice kept = Determinize(lattice, {.acoustic_scale = 0.5, .beam = 4}).lattice;
  EXPECT_EQ(Print(kept, false), "\n0\t1\t1\n0\t1\t2\t2,0,\n0\t1\t3\t0,8,\n1\n\n");
}

TEST(Determinize, ANarrowedBeamIsStillExact) {
  const Lattice lattice = RandomLattice(12, 5);
  const Hypotheses all = ListPaths(lattice);
  float previous = 0;
  int narrowed = 0;
  for (int64_t max_mem = 1; max_mem < 50000; max_mem += 500) {
    const Determinized result = Determinize(lattice, {1, 50, 1e-5, max_mem});
    narrowed += result.narrowed ? 1 : 0;
    EXPECT_GE(result.beam, previous);
    previous = result.beam;
    ExpectBeamOf(ListPaths(result.lattice), all, result.beam);
  }
  EXPECT_GT(narrowed, 3);
  EXPECT_EQ(previous, 50);
}

TEST(Determinize, StaysWithinMemoryEvenWhenAllPathsTie) {
  for (const float cost : {0.0F, 0.01F}) {
    const Determinized result = Determinize(ExplodingLattice(50, 22, cost), {.max_mem = 1000000});
    EXPECT_TRUE(result.narrowed);
    EXPECT_LT(result.lattice.arcs.size(), 20000U);
    const Path best = BestPath(result.lattice).value_or(Path());
    EXPECT_EQ(best.words.size(), 50U);
    EXPECT_EQ(best.acoustic_cost, 0);
  }
}

TEST(Determinize, NarrowsTheBeamOfTheReferenceBlowUp) {
  REQUIRE_REFERENCE_DATA();
  TableReader<Lattice> reader("ark:" + ReferencePath("cases/ctc/decode/blow_up_lattice.txt"));
  Lattice& lattice = reader.Next()->value;
  ASSERT_TRUE(SortTopologically(lattice));
  const Determinized result = Determinize(lattice, {.beam = 8});
  EXPECT_TRUE(result.narrowed);
  EXPECT_LT(result.beam, 8);
  const std::vector<int32_t> ones(44, 1);
  ExpectSamePath(BestPath(result.lattice).value_or(Path()), {ones, ones, 0, 0});
}

TEST(Minimize, MergesStatesThatDifferOnlyInWhatCanMoveBack) {
  const Lattice lattice =
      Parse("\n0 1 1 1,0,5\n0 2 2 0,0,\n1 3 3 1,1,6\n2 4 3 3,2,7_6\n3 0,0,8\n4 1,0,8\n\n");
  EXPECT_EQ(Print(Minimize(lattice, {}, true), false),
            "\n0\t1\t1\t2,1,5_6_8\n0\t1\t2\t4,2,7_6_8\n1\t2\t3\n2\n\n");
}

TEST(DeterminizeAndAlign, CutsThePathsAnewAndChangesNone) {
  for (int seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    const Lattice lattice = RandomLattice(3 + seed % 8, seed);
    Random random(seed);
    WordBoundaries boundaries{{}, seed % 3 == 0 ? 2 : 0};
    for (int i = 0; i < lattice.state_count(); ++i) {
      boundaries.between_words.push_back(random.Below(2) == 0);
    }
    const DeterminizeOptions options{1, kInfiniteCost, 1e-5};
    const Hypotheses all = ListPaths(lattice);
    const Lattice aligned =
        DeterminizeAndAlign(lattice, options, boundaries).value_or(Determinized()).lattice;
    for (const Lattice& result : {aligned, Minimize(aligned, options, false)}) {
      const Hypotheses kept = ListPaths(result);
      ExpectBeamOf(kept, all, kInfiniteCost);
      EXPECT_EQ(kept.path_count(), std::ssize(all.best));
      for (const LatticeArc& arc : result.arcs) {
        const std::span<const int32_t> tokens = result.Tokens(arc.weight);
        const auto gap = [&](int32_t token) { return boundaries.IsGap(token); };
        if (arc.word == 0) {
          EXPECT_TRUE(result.finals[arc.target].possible() || std::ranges::all_of(tokens, gap));
        } else if (!tokens.empty()) {
          EXPECT_FALSE(gap(tokens.front()) || gap(tokens.back()));
        }
      }
    }
  }
}

// Two chains offer the same words with different tokens, so no word can be cut before the end.
TEST(DeterminizeAndAlign, GivesUpRatherThanFillMemory) {
  constexpr int32_t kWords = 40;
  Lattice lattice;
  lattice.finals.assign(2 * kWords + 2, kNotFinal);
  for (int32_t state = 1; state <= 2 * kWords; ++state) {
    const std::array token{2 + state % 2};
    for (const int32_t word : {1, 2}) {
      lattice.arcs.push_back(
          {std::max(state - 2, 0), state, word, lattice.MakeWeight(0, 0, token)});
    }
  }
  lattice.arcs.push_back({2 * kWords - 1, 2 * kWords + 1, 3, {}});
  lattice.finals[2 * kWords] = lattice.finals[2 * kWords + 1] = {};
  const WordBoundaries boundaries{std::vector<bool>(lattice.finals.size(), true), 0};
  EXPECT_FALSE(DeterminizeAndAlign(lattice, {.max_mem = 100000}, boundaries).has_value());
  EXPECT_FALSE(Determinize(lattice, {.max_mem = 100000}).narrowed);
}

TEST(BestPaths, RanksAsListingEveryPathDoes) {
  for (int seed = 0; seed < 60; ++seed) {
    const Lattice lattice = RandomLattice(2 + seed % 7, seed);
    Hypotheses all = ListPaths(lattice, 0.4);
    std::sort(all.paths.begin(), all.paths.end(),
              [&](const Path& a, const Path& b) { return all.Cost(a) < all.Cost(b); });
    const int count = seed % 2 == 0 ? 1 + seed / 4 : 1000000;
    const std::vector<Lattice> best = BestPaths(lattice, {.graph = 2, .acoustic = 0.8}, count);
    ASSERT_EQ(best.size(), std::min<size_t>(count, all.paths.size()));
    for (size_t i = 0; i < best.size(); ++i) {
      ExpectSamePath(ListPaths(best[i]).paths.at(0), all.paths[i]);
    }
  }
}

TEST(BestPaths, IsQuickWhenAllPathsTie) {
  const std::vector<Lattice> best = BestPaths(ExplodingLattice(50, 22, 0), {}, 30);
  ASSERT_EQ(best.size(), 30U);
  EXPECT_EQ(best.back().arcs.size(), 50U);
}

TEST(PruneLattice, KeepsJustTheArcsOfPathsInTheBeam) {
  for (int seed = 0; seed < 60; ++seed) {
    Lattice lattice = RandomLattice(2 + seed % 7, seed);
    for (size_t i = 0; i < lattice.arcs.size(); ++i) lattice.arcs[i].word = 1 + i;
    const Hypotheses all = ListPaths(lattice, 0.5);
    const double beam = seed % 6 == 5 ? kInfiniteCost : seed % 6;
    std::set<int32_t> expected;
    for (const Path& path : all.paths) {
      if (all.Cost(path) > all.Cost(all.Best()) + beam) continue;
      expected.insert(path.words.begin(), path.words.end());
    }
    const Lattice pruned = PruneLattice(lattice, {.acoustic = 0.5}, beam);
    std::set<int32_t> kept;
    for (const LatticeArc& arc : pruned.arcs) kept.insert(arc.word);
    EXPECT_EQ(kept, expected);
    ExpectBeamOf(ListPaths(pruned, all.scale), all, beam);
  }
}

// The mean edit distance from `words` to the paths.
double ExactRisk(const Hypotheses& all, const std::vector<int32_t>& words) {
  double sum = 0;
  double total = 0;
  for (const Path& path : all.paths) {
    const double weight = std::exp(-all.Cost(path));
    sum += weight * static_cast<double>(CountEdits(path.words, words).total());
    total += weight;
  }
  return sum / total;
}

std::vector<int32_t> WordsOf(const RiskResult& result) {
  std::vector<int32_t> words;
  words.reserve(result.hypothesis.words.size());
  for (const TimedWord& word : result.hypothesis.words) words.push_back(word.word);
  return words;
}

TEST(AssessRisk, BoundsTheExactRiskAndLowersIt) {
  double gain = 0;
  for (int seed = 0; seed < 80; ++seed) {
    SCOPED_TRACE(seed);
    const Lattice lattice = RandomLattice(3 + seed % 6, seed);
    const Hypotheses all = ListPaths(lattice);
    if (all.paths.empty()) continue;
    const std::vector<int32_t>& best = all.Best().words;
    const RiskResult kept = AssessRisk(lattice, best, false);
    const RiskResult changed = AssessRisk(lattice, best, true);
    EXPECT_EQ(WordsOf(kept), best);
    EXPECT_GE(kept.expected_errors, ExactRisk(all, best) - 1e-9);
    EXPECT_GE(changed.expected_errors, ExactRisk(all, WordsOf(changed)) - 1e-9);
    EXPECT_LE(changed.expected_errors, kept.expected_errors + 1e-4);
    gain += ExactRisk(all, best) - ExactRisk(all, WordsOf(changed));
    double time = 0;
    for (const TimedWord& word : changed.hypothesis.words) {
      EXPECT_TRUE(time <= word.frames.begin && word.frames.begin <= word.frames.end);
      time = word.frames.end;
    }

    // The bound is exact when no two paths meet.
    Lattice tree;
    tree.AddState();
    for (const Path& path : all.paths) {
      int32_t state = 0;
      for (const int32_t word : path.words) {
        tree.arcs.push_back({state, tree.AddState(), word, {}});
        state = tree.arcs.back().target;
      }
      tree.arcs.push_back({state, tree.AddState(), 0, {}});
      tree.finals.back() = tree.MakeWeight(all.Cost(path), 0, {});
    }
    SortArcsBySource(tree);
    EXPECT_NEAR(AssessRisk(tree, best, false).expected_errors, ExactRisk(all, best), 1e-4);
  }
  EXPECT_GT(gain, 1);
}

TEST(AssessRisk, SharesProbabilityRightlyWhenCostsAreEnormous) {
  const Lattice lattice = Parse("\n0 1 1 0,1.7e38,2\n1 2 2 0,0,2\n1 2 3 0,0,3\n2\n\n");
  const TimedWords result = AssessRisk(lattice, std::array{1, 2}, true).hypothesis;
  ASSERT_EQ(result.words.size(), 2U);
  EXPECT_EQ(result.words[0].confidence, 1);
  EXPECT_EQ(result.words[1].confidence, 0.5);
}

TEST(MakeWeight, SaturatesAGraphCostThatOverflowedDownwards) {
  Lattice lattice;
  const int32_t start = lattice.AddState();
  const int32_t end = lattice.AddState();
  lattice.arcs.push_back({start, end, 7, lattice.MakeWeight(-kInfiniteCost, 1, {})});
  lattice.finals[end] = {};
  const std::optional<Path> best = BestPath(Determinize(lattice, {}).lattice);
  ASSERT_TRUE(best);
  EXPECT_EQ(best->words, std::vector<int32_t>{7});
  EXPECT_EQ(best->graph_cost, std::numeric_limits<float>::lowest());
}

// In a row of choices, a word's confidence is its probability and the risk is their sum.
TEST(AssessRisk, KeepsToABandInALongUtterance) {
  constexpr int32_t kChoices = 30000;
  Lattice lattice;
  std::vector<int32_t> words;
  std::vector<double> probabilities;
  double risk = 0;
  for (int32_t state = 0; state < kChoices; ++state) {
    const double probability = 0.6 + 0.05 * (state % 7);
    lattice.AddState();
    // Every fifth word is more likely absent, and every third rival is no word.
    const int32_t word = state % 5 == 0 ? 0 : 1 + state % 1000;
    const int32_t rival = word != 0 && state % 3 == 0 ? 0 : 2000 + state % 11;
    lattice.arcs.push_back({state, state + 1, word, {static_cast<float>(-std::log(probability))}});
    lattice.arcs.push_back(
        {state, state + 1, rival, {static_cast<float>(-std::log(1 - probability))}});
    risk += 1 - probability;
    if (word == 0) continue;
    words.push_back(word);
    probabilities.push_back(probability);
  }
  lattice.finals.emplace_back();
  const RiskResult result = AssessRisk(lattice, words, true);
  ASSERT_EQ(WordsOf(result), words);
  EXPECT_LE(result.expected_errors, risk + 1);
  EXPECT_GT(result.expected_errors, 0.95 * risk);
  for (size_t i = 0; i < words.size(); ++i)
    ASSERT_NEAR(result.hypothesis.words[i].confidence, probabilities[i], 1e-3) << i;
}

}  // namespace
}  // namespace hearken
