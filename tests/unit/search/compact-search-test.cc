#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "lattice/word-lattice.h"
#include "search/compact-fixture.h"

namespace hearken::compact_test {
namespace {

// Tries every token at every frame, and every way to cut the units into words.
Hypotheses BruteForce(const Lexicon& lexicon, const CompactGraphOptions& options,
                      const std::function<double(const Words&)>& sentence_cost,
                      const Matrix& scores) {
  const bool required = !options.separator.empty() && options.separator_required;
  const bool optional = !options.separator.empty() && !options.separator_required;
  std::map<Words, Path> alignments;  // The best of each string of units.
  for (int code = 0; code < std::pow(scores.cols(), scores.rows()); ++code) {
    Path path;
    Words units;
    for (int frame = 0, rest = code, last = 0; frame < scores.rows();
         ++frame, rest /= scores.cols()) {
      const int unit = rest % scores.cols();
      if (unit != 0 && unit != last) units.push_back(unit);
      last = unit;
      path.tokens.push_back(unit + 1);
      path.acoustic_cost -= scores.Row(frame)[unit];
    }
    Path& best = alignments.emplace(units, path).first->second;
    if (path.acoustic_cost < best.acoustic_cost) best = path;
  }

  Hypotheses all;
  std::map<Words, double> sentences;
  const std::function<void(std::span<const int32_t>, const Path&, bool)> cut =
      [&](std::span<const int32_t> units, const Path& path, bool separated) {
        if (units.empty()) {
          if (!sentences.contains(path.words)) sentences[path.words] = sentence_cost(path.words);
          Path whole = path;
          whole.graph_cost += sentences[path.words] + (optional ? kLn2 : 0);
          if (std::isfinite(whole.graph_cost)) all.Add(whole);
          return;
        }
        if (units[0] == 1 && (required || (optional && !separated)))
          cut(units.subspan(1), path, true);
        for (int entry = 0; entry < lexicon.entries.size() && (separated || !required); ++entry) {
          const std::span<const int32_t> spelling = lexicon.entries.units[entry];
          if (std::ranges::mismatch(spelling, units).in1 != spelling.end()) continue;
          Path longer = path;
          longer.words.push_back(lexicon.entries.words[entry]);
          longer.graph_cost +=
              lexicon.entries.costs[entry] + (optional && spelling.back() != 1 ? kLn2 : 0);
          cut(units.subspan(spelling.size()), longer, spelling.back() == 1);
        }
      };
  for (const auto& [units, path] : alignments) cut(units, path, required);
  return all;
}

TEST_F(CompactTest, MatchesBruteForceWithGrammarsHotwordsAndForcedWords) {
  for (int seed = 0; seed < 36; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Lexicon lexicon = MakeLexicon(RandomLexicon(random), true);
    const CompactGraphOptions separator = Separator(seed % 3);
    const WordGrammar grammar = RandomGrammar(random, lexicon);
    const std::string arpa = RandomNgrams(random, 3).Arpa();
    const Transducer fst = seed % 2 == 0 ? grammar.acceptor : ToGrammar(arpa, lexicon);
    const CompactGraph& graph =
        seed % 2 == 0 ? Build(lexicon, grammar, separator) : Build(lexicon, Lines(arpa), separator);

    std::vector<HotPhrase> phrases(seed % 5);
    std::vector<Words> phrase_ids;
    for (HotPhrase& phrase : phrases) {
      phrase_ids.emplace_back();
      for (int count = random.Below(3); count >= 0; --count) {
        phrase_ids.back().push_back(1 + random.Below(3));
        phrase.words.emplace_back(graph.Word(phrase_ids.back().back()));
      }
      phrase.boost = static_cast<float>(random.Uniform(0, 20));
    }
    const std::function<double(std::span<const int32_t>)> boost =
        [&](std::span<const int32_t> rest) {
          double best = rest.empty() ? 0 : boost(rest.subspan(1));
          for (size_t i = 0; i < phrases.size(); ++i) {
            if (std::ranges::mismatch(phrase_ids[i], rest).in1 != phrase_ids[i].end()) continue;
            best = std::max(best, phrases[i].boost + boost(rest.subspan(phrase_ids[i].size())));
          }
          return best;
        };
    CompactDecoderOptions options = Exact(8);
    options.word_penalty = static_cast<float>(random.Uniform(-2, 2));
    const auto cost = [&](const Words& words) {
      return SentenceCost(fst, words) + options.word_penalty * words.size() - boost(words);
    };
    const Matrix scores = RandomMatrix(5, 5, seed, 3);
    const Hypotheses all = BruteForce(lexicon, separator, cost, scores);

    const Hotwords hotwords(graph, phrases, {});
    CompactDecoder decoder(graph, options, &hotwords);
    ASSERT_EQ(decoder.Decode(scores) == SearchEnd::kComplete, !all.best.empty());
    if (all.best.empty()) continue;
    EXPECT_NEAR(all.Cost(decoder.BestPath()), all.Cost(all.Best()), 1e-3);
    ExpectBeamOf(ListPaths(decoder.WordLattice().lattice), all, 8);
    const Lattice frames = decoder.StateLattice();
    const auto aligned = DeterminizeAndAlign(frames, {.beam = 8}, decoder.Boundaries());
    ExpectBeamOf(ListPaths(aligned.value().lattice), all, 8);

    for (const Words& words : {Words{}, Words{1}, Words{2, 1}, Words{3, 3}, all.Best().words}) {
      std::optional<Path> forced = ForceWords(graph, options, words, scores);
      ASSERT_EQ(forced.has_value(), all.best.contains(words));
      if (!forced) continue;
      forced->graph_cost -= boost(words);
      ExpectSamePath(*forced, all.best.at(words));
      EXPECT_EQ(decoder.FindWordFrames(*forced).size(), words.size());
    }
  }
}

TEST_F(CompactTest, SkippedFramesKeepTheirTimesAndCosts) {
  for (int seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Build(MakeLexicon(RandomLexicon(random), true), Lines(RandomNgrams(random, 2).Arpa()),
          Separator(seed % 3));
    Matrix scores = RandomMatrix(24, 5, seed, 2);
    Matrix masked = scores;
    CompactDecoderOptions options = Exact(3);
    CompactDecoder plain(*graph_, options);
    options.blank_threshold = 0.9;
    CompactDecoder skipping(*graph_, options);
    for (int frame = 0; frame < scores.rows(); ++frame) {
      if (scores.Row(frame)[0] <= std::log(0.9F)) continue;
      std::ranges::fill(masked.Row(frame).subspan(1), -kInfiniteCost);
    }
    plain.Decode(masked);
    skipping.Decode(scores.View().Rows(3, 9));  // Must leave nothing behind.
    skipping.Decode(scores);
    ExpectSamePath(skipping.BestPath(), plain.BestPath());
    ExpectSameBest(skipping.WordLattice().lattice, plain.WordLattice().lattice);
  }
}

TEST_F(CompactTest, TimesWordsAndTakesAnyNumberOfSeparators) {
  BuildSmall();
  EXPECT_EQ(Say(Peaks("_|aa_bb_||_|cc_")), "ab c");
  EXPECT_EQ(frames_, (std::vector<WordFrames>{{2, 7}, {12, 14}}));
  EXPECT_NEAR(path_.graph_cost, kLn10 * (0.1 + 0.2 + 1), 1e-4);
  EXPECT_EQ(Say(Peaks("___")), "");
  EXPECT_EQ(Say(Peaks("ab|cba", 50), {}, 1), "(incomplete)");
  EXPECT_TRUE(FailsWith([&] { Say(Matrix(3, 4)); }, {"4 columns", "5 tokens"}));
}

}  // namespace
}  // namespace hearken::compact_test
