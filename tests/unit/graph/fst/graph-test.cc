#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "base/random.h"
#include "graph/fst/decoding-graph.h"
#include "graph/fst/determinize-star.h"
#include "graph/fst/fst-reader.h"
#include "graph/fst/fst-writer.h"
#include "graph/fst/lang-directory.h"
#include "graph/fst/lexicon-grammar.h"
#include "lm/arpa.h"
#include "lm/kneser-ney.h"
#include "support/test-support.h"

namespace hearken {
namespace {

using Arc = Transducer::Arc;
using Labels = std::vector<int32_t>;
using Path = std::pair<Labels, double>;  // Output labels and cost.

// Every accepting path that reads `input`. The label `silent` counts as epsilon too.
std::vector<Path> Paths(const Transducer& fst, const Labels& input, int32_t silent = 0) {
  std::vector<Path> paths;
  Labels output;
  const std::function<void(int32_t, size_t, double)> walk = [&](int32_t state, size_t at,
                                                                double cost) {
    if (at == input.size() && fst.final_cost(state) != Transducer::kNever) {
      paths.emplace_back(output, cost + fst.final_cost(state));
    }
    for (const Arc& arc : fst.arcs(state)) {
      const bool reads = arc.input != 0 && arc.input != silent;
      if (reads && (at == input.size() || arc.input != input[at])) continue;
      if (arc.output != 0) output.push_back(arc.output);
      walk(arc.next, at + reads, cost + arc.cost);
      if (arc.output != 0) output.pop_back();
    }
  };
  walk(fst.start(), 0, 0);
  return paths;
}

// The same paths, each as many times.
testing::AssertionResult SamePaths(std::vector<Path> actual, std::vector<Path> expected,
                                   double tolerance = 1e-4) {
  std::sort(actual.begin(), actual.end());
  std::sort(expected.begin(), expected.end());
  const auto near = [&](const Path& a, const Path& b) {
    return a.first == b.first && std::abs(a.second - b.second) < tolerance;
  };
  if (std::ranges::equal(actual, expected, near)) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << testing::PrintToString(actual) << " is not " << testing::PrintToString(expected);
}

// The cheapest path for each output.
std::vector<Path> BestPaths(const Transducer& fst, const Labels& input) {
  std::map<Labels, double> best;
  for (const auto& [output, cost] : Paths(fst, input)) {
    double& least = best.try_emplace(output, cost).first->second;
    least = std::min(least, cost);
  }
  return {best.begin(), best.end()};
}

// Every string of up to `length` labels from `first` to `last`.
std::vector<Labels> AllStrings(int32_t first, int32_t last, size_t length) {
  std::vector<Labels> strings(1);
  for (size_t done = 0; strings[done].size() < length; ++done) {
    for (int32_t label = first; label <= last; ++label) {
      strings.push_back(strings[done]);
      strings.back().push_back(label);
    }
  }
  return strings;
}

Labels Collapse(Labels frames) {
  frames.erase(std::unique(frames.begin(), frames.end()), frames.end());
  std::erase(frames, kBlankToken);
  return frames;
}

// Every way to read `tokens` as words and optional spaces, from the lexicon itself.
std::vector<Path> Splits(const Lexicon& lexicon, int32_t space_unit, const Labels& tokens) {
  const Labels symbols = Disambiguate(lexicon.entries).numbers;
  std::vector<Path> splits;
  Labels words;
  const std::function<void(size_t, double, bool)> walk = [&](size_t at, double cost, bool choose) {
    if (choose) {
      walk(at, cost + std::log(2), false);
      if (at < tokens.size() && tokens[at] == UnitToken(space_unit)) {
        walk(at + 1, cost + std::log(2), false);
      }
      return;
    }
    if (at == tokens.size()) splits.emplace_back(words, cost);
    for (int entry = 0; entry < lexicon.entries.size(); ++entry) {
      const std::span<const int32_t> units = lexicon.entries.units[entry];
      if (std::ranges::mismatch(units, std::span(tokens).subspan(at), {}, UnitToken).in1 !=
          units.end()) {
        continue;
      }
      words.push_back(lexicon.entries.words[entry]);
      walk(at + units.size(), cost + lexicon.entries.costs[entry],
           space_unit != 0 && (units.back() != space_unit || symbols[entry] != 0));
      words.pop_back();
    }
  };
  walk(0, 0, space_unit != 0);
  return splits;
}

// Three units make homophones, prefixes and repeats common. The unit S serves as the space.
struct RandomTask {
  explicit RandomTask(int seed) {
    Random random(seed);
    std::string entries;
    for (int i = 0; i < 7; ++i) {
      entries += fmt::format("w{} {}", i % 5, random.Uniform(0.1, 1));
      for (int left = 1 + random.Below(3); left > 0; --left) {
        entries += fmt::format(" {}", "AABBS"[random.Below(5)]);
      }
      entries += '\n';
    }
    const TempDir dir;
    dir.Write("lexiconp.txt", entries);
    dir.Write("units.txt", "A 1\nS 2\nB 3\n");
    const LangOptions options{
        .dictionary_type = seed % 2 == 0 ? DictionaryType::kPhones : DictionaryType::kCharacters,
        .space_unit = "S"};
    space_unit = seed % 2 == 0 ? 0 : 2;
    lexicon = ReadDictionaryDirectory(dir.path(), options.OptionalSpace());
    WriteLangDirectory(lexicon, options, dir.Path("lang"));
    lang = ReadLangDirectory(dir.Path("lang"));
    token_fst = ReadFst(Input::FromPath(dir.Path("lang/T.fst")));
    lexicon_fst = ReadFst(Input::FromPath(dir.Path("lang/L.fst")));

    // The text lacks w0, and the lexicon w5.
    std::string text = "w1\n";
    for (int i = 0; i < 12; ++i) {
      text += fmt::format("w{}{}", 1 + random.Below(5), random.Below(3) == 0 ? '\n' : ' ');
    }
    LineReader reader(Input::FromBytes(text, "text"));
    graph = MakeDecodingGraph(lang, EstimateKneserNey(reader, {}, {.order = 1 + seed % 3}));
  }

  Lexicon lexicon;
  int32_t space_unit = 0;
  Lang lang;
  Transducer token_fst;
  Transducer lexicon_fst;
  DecodingGraph graph;
};

TEST(TokenFst, ExactRulesMergeRepeatsAndDropBlanks) {
  const Transducer tokens = MakeTokenFst(3, 0, TokenRules::kExactCtc);
  for (const Labels& frames : AllStrings(kBlankToken, UnitToken(3), 5)) {
    ASSERT_TRUE(SamePaths(Paths(tokens, frames), {{Collapse(frames), 0}}));
  }
}

TEST(TokenFst, EesenRulesNeedNoBlankBetweenRepeats) {
  const Transducer tokens = MakeTokenFst(1, 0, TokenRules::kEesen);
  EXPECT_TRUE(SamePaths(Paths(tokens, {2, 2}), {{{2}, 0}, {{2, 2}, 0}}));
  EXPECT_TRUE(Paths(tokens, {kBlankToken}).empty());
}

TEST(TokenFst, EesenRulesGiveEesensFile) {
  REQUIRE_REFERENCE_DATA();
  EXPECT_TRUE(MakeTokenFst(12, 4, TokenRules::kEesen) ==
              ReadFst(Input::FromPath(ReferencePath("eesen/golden/lang_char/T.fst"))));
}

TEST(DecodingGraph, LexiconAndGrammarHoldEachSplitAndGrammarPathOnce) {
  size_t num_paths = 0;
  for (int seed = 0; seed < 24; ++seed) {
    const RandomTask task(seed);
    const Transducer lg = ComposeLexiconAndGrammar(task.lang.lexicon.value(), task.graph.grammar);
    for (const Labels& tokens : AllStrings(UnitToken(1), UnitToken(3), 4)) {
      std::vector<Path> expected;
      for (const auto& [words, cost] : Splits(task.lexicon, task.space_unit, tokens)) {
        for (const Path& path : Paths(task.graph.grammar, words, task.lang.backoff_word)) {
          expected.emplace_back(words, cost + path.second);
        }
      }
      ASSERT_TRUE(SamePaths(Paths(lg, tokens), expected)) << "seed " << seed;
      num_paths += expected.size();
    }
  }
  EXPECT_GT(num_paths, 5000);
}

TEST(DecodingGraph, CtcRulesGiveEachPathOfComposingWithTOnce) {
  const Transducer tokens = MakeTokenFst(3, 0, TokenRules::kExactCtc);
  size_t num_paths = 0;
  for (int seed = 0; seed < 12; ++seed) {
    const RandomTask task(seed);
    const Transducer lg = ComposeLexiconAndGrammar(task.lang.lexicon.value(), task.graph.grammar);
    for (const Labels& frames : AllStrings(kBlankToken, UnitToken(3), 5)) {
      const std::vector<Path> expected = Paths(lg, Paths(tokens, frames).at(0).first);
      ASSERT_TRUE(SamePaths(Paths(task.graph.tlg, frames), expected)) << "seed " << seed;
      num_paths += expected.size();
    }
  }
  EXPECT_GT(num_paths, 5000);
}

TEST(DecodingGraph, OpenFstComposesWhatIsBuiltDirectly) {
  size_t num_paths = 0;
  for (int seed = 0; seed < 12; ++seed) {
    const RandomTask task(seed);
    ASSERT_FALSE(task.lang.transducers) << "seed " << seed;
    const Transducer composed =
        ComposeDecodingGraph(task.token_fst, task.lexicon_fst, task.graph.grammar);
    for (const Labels& frames : AllStrings(kBlankToken, UnitToken(3), 3)) {
      const std::vector<Path> expected = BestPaths(task.graph.tlg, frames);
      ASSERT_TRUE(SamePaths(BestPaths(composed, frames), expected, 1e-3)) << "seed " << seed;
      num_paths += expected.size();
    }
  }
  EXPECT_GT(num_paths, 500);
}

// An acyclic FST with epsilon inputs and many paths for each input. Each arc puts out 0 to 2
// labels that depend on its input alone, at once or one arc later, so an input has one output.
Transducer RandomFunction(Random& random) {
  constexpr int32_t kJunctions = 6;
  Transducer fst;
  fst.SetStart(fst.AddStates(kJunctions));
  fst.SetFinalCost(kJunctions - 1, random.Uniform(0, 1));
  fst.SetFinalCost(random.Below(kJunctions), random.Uniform(0, 1));
  for (int32_t state = 0; state + 1 < kJunctions; ++state) {
    std::vector<Arc> arcs;
    for (int i = 0; i < 4; ++i) {
      const auto input = static_cast<int32_t>(random.Below(4));
      auto next = static_cast<int32_t>(state + 1 + random.Below(kJunctions - 1 - state));
      if (input == 3) next = fst.AddState(std::array{Arc{0, 9, 0, next}});
      int32_t output = input > 1 ? input : 0;
      if (random.Below(2) == 0) {
        next = fst.AddState(std::array{Arc{0, std::exchange(output, 0), 0.5, next}});
      }
      arcs.push_back({input, output, static_cast<float>(random.Uniform(-1, 2)), next});
    }
    fst.SetArcs(state, arcs);
  }
  return fst;
}

TEST(DeterminizeStar, LeavesOnePathWithTheCostOfAll) {
  Random random(1);
  size_t merged = 0;
  for (int trial = 0; trial < 40; ++trial) {
    const bool use_log = trial % 2 == 0;
    const Transducer fst = RandomFunction(random);
    const Transducer result = DeterminizeStar(fst, {.use_log = use_log, .delta = 1e-6});
    for (const Labels& input : AllStrings(1, 3, 4)) {
      const std::vector<Path> paths = Paths(fst, input);
      std::vector<Path> expected = BestPaths(fst, input);
      double sum = 0;
      for (const auto& [output, cost] : paths) sum += std::exp(-cost);
      if (use_log && !paths.empty()) expected[0].second = -std::log(sum);
      ASSERT_TRUE(SamePaths(Paths(result, input), expected)) << "trial " << trial;
      merged += paths.size() - expected.size();
    }
  }
  EXPECT_GT(merged, 500);
}

// From pairs of a source and an arc. The last state is final.
Transducer FromArcs(int32_t num_states, std::initializer_list<std::pair<int32_t, Arc>> all) {
  Transducer fst;
  fst.SetStart(0);
  for (int32_t state = 0; state < num_states; ++state) {
    std::vector<Arc> arcs;
    for (const auto& [source, arc] : all) {
      if (source == state) arcs.push_back(arc);
    }
    fst.AddState(arcs, state + 1 == num_states ? 0 : Transducer::kNever);
  }
  return fst;
}

TEST(DeterminizeStar, PutsOutWhatIsOwedAtTheEnd) {
  // 1 2 gives 5 6, but 1 2 3 gives 7.
  const Transducer fst = FromArcs(5, {{0, {1, 5, 1, 1}},
                                      {1, {2, 6, 0, 4}},
                                      {0, {1, 7, 2, 2}},
                                      {2, {2, 0, 0, 3}},
                                      {3, {3, 0, 0, 4}}});
  const Transducer result = DeterminizeStar(fst, {});
  EXPECT_TRUE(SamePaths(Paths(result, {1, 2}), {{{5, 6}, 1}}));
  EXPECT_TRUE(SamePaths(Paths(result, {1, 2, 3}), {{{7}, 2}}));
  EXPECT_EQ(result.arcs(result.start()).size(), 1);
}

TEST(DeterminizeStar, SumsEpsilonCyclesOrRefusesThem) {
  const auto loop = [](float cost) {
    return FromArcs(2, {{0, {0, 0, cost, 0}}, {0, {1, 1, 0, 1}}});
  };
  // 1 + 1/2 + 1/4 + ... = 2.
  const Transducer summed = DeterminizeStar(loop(std::log(2.0F)), {.use_log = true});
  EXPECT_TRUE(SamePaths(Paths(summed, {1}), {{{1}, -std::log(2)}}));
  EXPECT_TRUE(SamePaths(Paths(DeterminizeStar(loop(0), {}), {1}), {{{1}, 0}}));
  EXPECT_TRUE(FailsWith([&] { DeterminizeStar(loop(0), {.use_log = true}); }, {"cycle"}));
  EXPECT_TRUE(FailsWith([&] { DeterminizeStar(loop(-1), {}); }, {"cycle"}));
}

TEST(DeterminizeStar, RefusesTwoOutputsAndStopsAtTheLimit) {
  const Transducer homophones = FromArcs(2, {{0, {1, 5, 0, 1}}, {0, {1, 6, 0, 1}}});
  EXPECT_TRUE(FailsWith([&] { DeterminizeStar(homophones, {}); }, {"[5]", "[6]", "#1"}));
  // The two loops drift apart in cost, so no subset comes twice.
  const Transducer endless = FromArcs(4, {{0, {1, 0, 0, 1}},
                                          {0, {1, 0, 0, 2}},
                                          {1, {1, 0, 1, 1}},
                                          {2, {1, 0, 2, 2}},
                                          {1, {2, 0, 0, 3}},
                                          {2, {3, 0, 0, 3}}});
  EXPECT_TRUE(FailsWith([&] { DeterminizeStar(endless, {.max_states = 50}); }, {"50 states"}));
}

TEST(GrammarFst, PathsCostWhatTheModelSays) {
  LineReader reader(Input::FromBytes(
      "\\data\\\nngram 1=6\nngram 2=3\n\\1-grams:\n-1 </s>\n-99 <s> -2\n-4 a -8\n-16 b -32\n"
      "-inf never\n-1 dropped\n\\2-grams:\n-64 <s> a\n-128 a </s>\n-1 dropped a\n\\end\\\n",
      "lm.arpa"));
  const NgramModel model = ReadArpa(reader);
  const Transducer fst = MakeGrammarFst(model, {{0, 0, 1, 2, 3, GrammarLabels::kDropped}, 9}, 1);
  EXPECT_EQ(fst.num_states(), 3);
  EXPECT_TRUE(SamePaths(Paths(fst, {}, 9), {{{}, 2 + 1}}));
  EXPECT_TRUE(SamePaths(Paths(fst, {2}, 9), {{{2}, 2 + 16 + 32 + 1}}));
  EXPECT_TRUE(
      SamePaths(Paths(fst, {1}, 9),
                {{{1}, 64 + 128}, {{1}, 64 + 8 + 1}, {{1}, 2 + 4 + 128}, {{1}, 2 + 4 + 8 + 1}}));
  EXPECT_TRUE(Paths(fst, {3}, 9).empty());
}

TEST(LexiconFst, OtherMachinesGiveNoLexicon) {
  const RandomTask task(1);
  Transducer endless;
  endless.SetStart(endless.AddState(std::array{Arc{2, 1, 0, 1}}, 0));
  endless.AddState(std::array{Arc{2, 0, 0, 1}});
  for (const Transducer& fst : {Transducer(), endless, task.graph.tlg, task.graph.grammar}) {
    EXPECT_FALSE(ParseLexiconFst(fst, 3, 6));
  }
}

TEST(LexiconFst, AnotherFinalStateGivesNoLexicon) {
  const RandomTask task(1);
  for (int32_t state = 0; state < task.lexicon_fst.num_states(); ++state) {
    Transducer fst = task.lexicon_fst;
    fst.SetFinalCost(state, 0);
    EXPECT_EQ(ParseLexiconFst(fst, 3, task.lang.backoff_word).has_value(), fst == task.lexicon_fst)
        << "state " << state;
  }
}

std::string ToBytes(const Transducer& fst, const SymbolTable* symbols = nullptr) {
  std::string bytes;
  Output output = Output::ToBytes(bytes);
  WriteVectorFst(fst, output, symbols);
  output.Close();
  return bytes;
}

TEST(FstFile, ReadsWhatItWritesAndNoPartOfIt) {
  const RandomTask task(1);
  const std::string bytes = ToBytes(task.graph.grammar, &task.lang.words);
  EXPECT_TRUE(ReadFst(Input::FromBytes(bytes, "G.fst")) == task.graph.grammar);
  for (size_t size = 0; size < bytes.size(); ++size) {
    ASSERT_TRUE(
        FailsWith([&] { ReadFst(Input::FromBytes(bytes.substr(0, size), "G.fst")); }, {"G.fst"}));
  }
}

TEST(FstFile, RefusesDamagedArcs) {
  for (const Arc arc : {Arc{1, 1, 0, 1}, Arc{1, 1, 0, -1}, Arc{-1, 1, 0, 0}, Arc{1, 1, NAN, 0}}) {
    Transducer fst;
    fst.SetStart(fst.AddState({&arc, 1}, 0));
    EXPECT_TRUE(
        FailsWith([&] { ReadFst(Input::FromBytes(ToBytes(fst), "L.fst")); }, {"L.fst", "damaged"}));
  }
}

}  // namespace
}  // namespace hearken
