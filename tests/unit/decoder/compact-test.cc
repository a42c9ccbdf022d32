#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <set>

#include "base/random.h"
#include "base/strings.h"
#include "decoder/compact-decoder.h"
#include "decoder/compact-export.h"
#include "decoder/fst-graph.h"
#include "decoder/hypotheses.h"
#include "decoder/rescore.h"
#include "decoder/select-paths.h"
#include "decoder/word-lattice.h"
#include "graph/compact-sources.h"
#include "graph/decoding-graph.h"
#include "graph/fst-writer.h"
#include "graph/lang-directory.h"
#include "support/test-support.h"
#include "text/arpa.h"

namespace hearken {
namespace {

using Words = std::vector<int32_t>;

constexpr double kLn10 = std::numbers::ln10;
constexpr double kLn2 = std::numbers::ln2;
constexpr float kWide = 1e4;

LineReader Lines(const std::string& text) { return LineReader(Input::FromBytes(text, "text")); }

// The units are | 1, a 2, b 3 and c 4.
Lexicon MakeLexicon(const std::string& text, bool has_probabilities = false) {
  SymbolTable units;
  for (const char* unit : {"|", "a", "b", "c"}) units.Add(unit, units.size() + 1);
  LineReader lines = Lines(text);
  return ReadLexicon(lines, {.has_probabilities = has_probabilities, .units = &units});
}

// So few units give homophones, prefixes and repeats. Some words have two spellings.
std::string RandomLexicon(Random& random) {
  std::string text;
  for (int word = 0; word < 6; ++word) {
    std::set<std::string> spellings;
    for (int count = random.Below(3) / 2; count >= 0; --count) {
      std::string units;
      for (int length = random.Below(3); length >= 0; --length) {
        units += {' ', random.Below(20) == 0 ? '|' : "abc"[random.Below(3)]};
      }
      spellings.insert(units);
    }
    for (const std::string& units : spellings) {
      text += fmt::format("w{} {:.3f}{}\n", word, random.Uniform(0.2, 1), units);
    }
  }
  return text;
}

// From n-grams such as "a b" to their log probability and back-off weight.
struct Model {
  std::vector<std::map<std::string, std::pair<double, double>>> orders;

  // It lacks w5 and has w6. Suffixes may be missing, and back-off weights above 1.
  Model(Random& random, int order) : orders(order) {
    const auto add = [&](const std::string& ngram, int length) {
      orders[length - 1][ngram] = {-random.Below(2000) / 1e3,
                                   length < order ? 0.3 - random.Below(1300) / 1e3 : 0};
    };
    const std::vector<std::string> words{"</s>", "w3", "w0", "w1", "w6", "w2", "w4"};
    add("<s>", 1);
    for (const std::string& word : words) add(word, 1);
    for (int length = 2; length <= order; ++length) {
      for (const auto& [context, weights] : orders[length - 2]) {
        for (const std::string& word : words) {
          if (context.ends_with("</s>") || random.Below(5) > 1) continue;
          add(fmt::format("{} {}", context, word), length);
        }
      }
    }
  }

  // Each order is in reverse, so that it needs sorting.
  std::string Arpa() const {
    std::string text = "\\data\\\n";
    for (size_t i = 0; i < orders.size(); ++i) {
      text += fmt::format("ngram {}={}\n", i + 1, orders[i].size());
    }
    for (size_t i = 0; i < orders.size(); ++i) {
      text += fmt::format("\\{}-grams:\n", i + 1);
      for (auto it = orders[i].rbegin(); it != orders[i].rend(); ++it) {
        text += fmt::format("{} {} {}\n", it->second.first, it->first, it->second.second);
      }
    }
    return text + "\\end\\\n";
  }

  // By the definition of a back-off model.
  double Cost(const std::vector<std::string>& sentence) const {
    const auto join = [&](size_t begin, size_t end) {
      std::string ngram = sentence[begin];
      while (++begin < end) ngram += " " + sentence[begin];
      return ngram;
    };
    double log = 0;
    for (size_t end = 2; end <= sentence.size(); ++end) {
      for (size_t length = std::min(end, orders.size());; --length) {
        if (const auto found = orders[length - 1].find(join(end - length, end));
            found != orders[length - 1].end()) {
          log += found->second.first;
          break;
        }
        const auto context = orders.at(length - 2).find(join(end - length, end - 1));
        if (context != orders[length - 2].end()) log += context->second.second;
      }
    }
    return -kLn10 * log;
  }
};

// With epsilon arcs, on cycles too, and ambiguous.
WordGrammar RandomGrammar(Random& random, const Lexicon& lexicon) {
  constexpr int kStates = 4;
  WordGrammar grammar{lexicon.words, {}};
  for (int32_t state = 0; state < kStates; ++state) {
    const auto cost = [&] { return static_cast<float>(random.Uniform(0, 3)); };
    std::vector<Transducer::Arc> arcs{{state + 1, state + 1, cost(), (state + 1) % kStates}};
    for (int i = 0; i < 4; ++i) {
      const int32_t word = std::max(random.Below(8) - 1, 0);
      arcs.push_back({word, word, cost() - (word != 0 ? 1 : 0), random.Below(kStates)});
    }
    grammar.acceptor.AddState(arcs, state % 2 == 1 ? cost() : Transducer::kNever);
  }
  grammar.acceptor.SetStart(2);
  return grammar;
}

Transducer ToGrammar(const std::string& arpa, const Lexicon& lexicon) {
  LineReader lines = Lines(arpa);
  const NgramModel model = ReadArpa(lines);
  GrammarLabels labels{{0, 0}};
  for (int32_t word = 2; word < model.words().size(); ++word) {
    labels.words.push_back(
        lexicon.words.Find(model.words().Symbol(word)).value_or(GrammarLabels::kDropped));
  }
  return MakeGrammarFst(model, labels);
}

// The cheapest way through an acceptor.
double SentenceCost(const Transducer& fst, const Words& words) {
  std::map<std::pair<size_t, int32_t>, double> costs;
  double best = kInfiniteCost;
  const std::function<void(size_t, int32_t, double)> go = [&](size_t at, int32_t state,
                                                              double cost) {
    double& known = costs.try_emplace({at, state}, kInfiniteCost).first->second;
    if (cost >= known) return;
    known = cost;
    if (at == words.size()) best = std::min(best, cost + fst.final_cost(state));
    for (const Transducer::Arc& arc : fst.arcs(state)) {
      if (arc.output == 0) go(at, arc.next, cost + arc.cost);
      if (at < words.size() && arc.output == words[at]) go(at + 1, arc.next, cost + arc.cost);
    }
  };
  go(0, fst.start(), 0);
  return best;
}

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

// Each character of `frames` is a unit that wins its frame by `margin`, or _ for the blank.
Matrix Peaks(std::string_view frames, float margin = 20) {
  Matrix scores(static_cast<int>(frames.size()), 5);
  for (int frame = 0; frame < scores.rows(); ++frame) {
    std::ranges::fill(scores.Row(frame), -margin);
    scores.Row(frame)[std::string_view("_|abc").find(frames[frame])] = 0;
  }
  return scores;
}

Words SpellLetters(std::string_view word) {
  Words units;
  for (const char letter : word) units.push_back(letter - 'a' + 2);
  return units;
}

CompactGraphOptions Separator(int kind) {
  CompactGraphOptions options;
  options.separator = kind == 0 ? "" : "|";
  options.separator_required = kind == 2;
  return options;
}

CompactDecoderOptions Exact(float lattice_beam = 5) {
  return {
      .search = {
          .acoustic_scale = 1, .beam = kWide, .keep_lattice = true, .lattice_beam = lattice_beam}};
}

// Each lattice has the other's best paths, as far as those lie within a beam of 3.
void ExpectSameBest(const Lattice& first, const Lattice& second) {
  const auto best = [](const Lattice& lattice, int count) {
    Hypotheses all;
    for (const Lattice& path : BestPaths(lattice, {}, count)) ListPaths(path, path.start, {}, all);
    return all;
  };
  for (const auto& [one, other] : {std::pair(&first, &second), {&second, &first}}) {
    const Hypotheses few = best(*one, 20);
    const Hypotheses many = best(*other, 60);
    for (const auto& [words, path] : few.best) {
      if (few.Cost(path) > few.Cost(few.Best()) + 2.99) continue;
      ASSERT_TRUE(many.best.contains(words));
      ExpectSamePath(many.best.at(words), path);
    }
  }
}

class CompactTest : public testing::Test {
 protected:
  template <typename Source>
  const CompactGraph& Build(const Lexicon& lexicon, Source&& source,
                            const CompactGraphOptions& options = Separator(2)) {
    graph_.reset();
    Output output(dir_.Path("graph"));
    report_ = WriteCompactGraph(lexicon, source, options, output);
    output.Close();
    graph_ = std::make_unique<CompactGraph>(dir_.Path("graph"));
    return *graph_;
  }

  // The decoder must give what a search of this TLG does.
  void ExpectSameAs(const Transducer& tlg, const Matrix& scores) {
    Output output(dir_.Path("TLG.fst"));
    WriteVectorFst(tlg, output);
    output.Close();
    const FstGraph fst(dir_.Path("TLG.fst"));
    BeamSearch<const FstGraph> search(fst, Exact(3).search);
    search.Begin();
    for (int frame = 0; frame < scores.rows(); ++frame) search.Step(scores.Row(frame));
    CompactDecoder decoder(*graph_, Exact(3));
    ASSERT_EQ(search.End(), SearchEnd::kComplete);
    ASSERT_EQ(decoder.Decode(scores), SearchEnd::kComplete);
    ExpectSamePath(decoder.BestPath(), search.BestPath());
    ExpectSameBest(decoder.WordLattice().lattice,
                   Determinize(search.StateLattice(), {.beam = 3}).lattice);
  }

  // The words of the best path, with spaces between.
  std::string Say(const Matrix& scores, const std::vector<HotPhrase>& phrases = {},
                  float beam = 12) {
    const Hotwords hotwords(*graph_, phrases, SpellLetters);
    CompactDecoder decoder(
        *graph_, {.search = {.acoustic_scale = 1, .beam = beam, .min_active = 0}}, &hotwords);
    if (decoder.Decode(scores) != SearchEnd::kComplete) return "(incomplete)";
    path_ = decoder.BestPath();
    frames_ = decoder.FindWordFrames(path_);
    std::string text;
    for (const int32_t word : path_.words) {
      text += fmt::format("{}{}", text.empty() ? "" : " ", decoder.Word(word));
    }
    return text;
  }

  const CompactGraph& BuildSmall(const CompactGraphOptions& options = Separator(2)) {
    return Build(MakeLexicon("ab a b\nabab a b a b\ncbab c b a b\nc c\nlisted b c\n"),
                 Lines(small_), options);
  }

  const std::string small_ =
      "\\data\\\nngram 1=7\nngram 2=2\n\\1-grams:\n-99 <s> -0.5\n-1 </s>\n-1 ab -0.25\n-2 abab\n"
      "-7 cbab\n-3 c\n-1 unspelled\n\\2-grams:\n-0.1 <s> ab\n-0.2 ab c\n\\end\\\n";
  TempDir dir_;
  std::unique_ptr<CompactGraph> graph_;
  CompactGraphReport report_;
  Path path_;
  std::vector<WordFrames> frames_;
};

TEST_F(CompactTest, GivesTheWordsAndCostsOfTheExactTlg) {
  for (int seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    LangOptions lang;
    lang.dictionary_type = seed % 2 == 0 ? "phn" : "char";
    lang.space_unit = "|";
    WriteLangDirectory(MakeLexicon(RandomLexicon(random), true), lang, dir_.Path("lang"));
    const std::string arpa = Model(random, 1 + seed / 2 % 4).Arpa();
    LineReader lines = Lines(arpa);
    const Transducer tlg =
        MakeDecodingGraph(ReadLangDirectory(dir_.Path("lang")), ReadArpa(lines)).tlg;

    CompactGraphOptions options;
    const Lexicon lexicon = ReadLangLexicon(dir_.Path("lang"), options);
    Build(lexicon, Lines(arpa), options);
    ExpectSameAs(tlg, RandomMatrix(1 + seed % 17, 5, seed, 4));
    EXPECT_EQ(report_.words_without_spelling, std::vector<std::string>{"w6"});
    EXPECT_EQ(report_.words_without_cost, std::vector<std::string>{"w5"});
  }
}

TEST_F(CompactTest, ExportsTheSamePaths) {
  for (int seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Lexicon lexicon = MakeLexicon(RandomLexicon(random), true);
    if (seed % 2 == 0) {
      Build(lexicon, Lines(Model(random, 3).Arpa()), Separator(seed % 3));
    } else {
      Build(lexicon, RandomGrammar(random, lexicon), Separator(seed % 3));
    }
    ExpectSameAs(ExpandToTlg(*graph_), RandomMatrix(12, 5, seed, 4));
  }
}

TEST_F(CompactTest, MatchesBruteForceWithGrammarsHotwordsAndForcedWords) {
  for (int seed = 0; seed < 36; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Lexicon lexicon = MakeLexicon(RandomLexicon(random), true);
    const CompactGraphOptions separator = Separator(seed % 3);
    const WordGrammar grammar = RandomGrammar(random, lexicon);
    const std::string arpa = Model(random, 3).Arpa();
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

TEST_F(CompactTest, ThousandsOfPiecesCostNoQuadraticGraph) {
  const auto build = [&](int pieces, int words) {
    Random random(pieces);
    std::string text;
    std::string arpa =
        fmt::format("\\data\\\nngram 1={}\n\\1-grams:\n-9 <s>\n-1 </s>\n", words + 2);
    for (int word = 0; word < words; ++word) {
      text += fmt::format("w{} p{}", word, word % pieces);
      for (int more = random.Below(3); more > 0; --more)
        text += fmt::format(" p{}", random.Below(pieces));
      text += '\n';
      arpa += fmt::format("{} w{}\n", random.Uniform(-5, -2), word);
    }
    LineReader lines = Lines(text);
    Build(ReadLexicon(lines, {}), Lines(arpa + "\\end\\\n"), {});
  };
  build(5000, 20000);
  EXPECT_LT(report_.arc_count, 2 * 20000);

  // Few tokens are possible at each frame, so large nodes are searched rather than scanned.
  build(150, 600);
  Matrix scores = RandomMatrix(30, 151, 1, 10);
  Random random(2);
  for (int frame = 0; frame < scores.rows(); ++frame) {
    for (float& score : scores.Row(frame).subspan(1)) {
      score = random.Below(25) == 0 ? score + 10 : -kInfiniteCost;
    }
  }
  ExpectSameAs(ExpandToTlg(*graph_), scores);
}

TEST_F(CompactTest, SkippedFramesKeepTheirTimesAndCosts) {
  for (int seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Build(MakeLexicon(RandomLexicon(random), true), Lines(Model(random, 2).Arpa()),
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

TEST_F(CompactTest, ABoostActsEarlyAndPartialMatchesKeepNone) {
  BuildSmall();
  // The sounds favour cbab by 2, and the model abab by 11.5. At the first frame, ab is further
  // ahead of cbab than the beam allows.
  Matrix scores = Peaks("cbab", 50);
  scores.Row(0)[2] = -2;
  EXPECT_EQ(Say(scores, {}, 8), "abab");
  const double plain_cost = path_.graph_cost;
  EXPECT_EQ(Say(scores, {{{"cbab"}, 9}}, 8), "abab");
  EXPECT_EQ(Say(scores, {{{"cbab"}, 12}}, 8), "cbab");
  EXPECT_NEAR(path_.graph_cost, kLn10 * (0.5 + 7 + 1) - 12, 1e-4);

  // However large the boost, a phrase that only begins like the speech changes nothing.
  EXPECT_EQ(Say(Peaks("abab", 200), {{{"abab", "c"}, 60}, {{"ababc"}, 60}}), "abab");
  EXPECT_NEAR(path_.graph_cost, plain_cost, 1e-4);
  EXPECT_EQ(Say(Peaks("cbab", 200), {{{"cbac"}, 60}}, 12), "cbab");
}

TEST_F(CompactTest, NewWordsCostWhatRareOnesDo) {
  BuildSmall();
  const std::vector<HotPhrase> phrases{{{"cac"}, 1}, {{"listed", "bb"}, 2}};
  EXPECT_EQ(Say(Peaks("ab|ca_c|c"), phrases), "ab cac c");
  EXPECT_EQ(frames_, (std::vector<WordFrames>{{0, 2}, {3, 7}, {8, 9}}));
  EXPECT_NEAR(path_.graph_cost, kLn10 * (0.1 + 0.25 + 3 + 3 + 1) - 1, 1e-4);
  EXPECT_EQ(Say(Peaks("bc|b_b"), phrases), "listed bb");
  EXPECT_NEAR(path_.graph_cost, kLn10 * (0.5 + 3 + 3 + 1) - 2, 1e-4);
  EXPECT_TRUE(FailsWith([&] { Say(Peaks("a"), {{{"zz"}, 1}}); }, {"'zz'", "cannot be spelled"}));
  EXPECT_TRUE(FailsWith([&] { Say(Peaks("a"), {{{"ab"}, -1}}); }, {"at least 0"}));
}

TEST_F(CompactTest, APhraseListAllowsItsPhrasesAndSilence) {
  LineReader lines = Lines("ab c\nab\nc c ab\nab c\nab unspelled\n");
  const WordGrammar grammar = ReadPhraseList(lines);
  Build(MakeLexicon("ab a b\nc c\n"), grammar);
  EXPECT_EQ(report_.words_without_spelling, std::vector<std::string>{"unspelled"});
  for (const auto& [frames, words] : {std::pair("ab|c", "ab c"),
                                      {"ab_", "ab"},
                                      {"c|c|ab", "c c ab"},
                                      {"__", ""},
                                      {"c|_|ab", "c c ab"}}) {
    EXPECT_EQ(Say(Peaks(frames), {}, 50), words);
    EXPECT_NEAR(path_.graph_cost, std::log(5), 1e-4);
  }
  EXPECT_TRUE(FailsWith([&] { Say(Peaks("a"), {{{"cc"}, 1}}); }, {"'cc'", "not in the grammar"}));
  EXPECT_TRUE(
      FailsWith([&] { Build(MakeLexicon("AB a b\n"), grammar); }, {"empty", "letter case"}));

  WordGrammar loop = MakeWordLoop({"ab", "c"});
  Build(MakeLexicon("ab a b\nc c\n"), loop, {});
  EXPECT_EQ(Say(Peaks("cabc_c")), "c ab c c");
  loop.acceptor.SetStart(
      loop.acceptor.AddState(std::vector<Transducer::Arc>{{0, 0, 0, 0}, {0, 0, -1, 1}}));
  EXPECT_TRUE(FailsWith([&] { Build(MakeLexicon("c c\n"), loop); }, {"cycle"}));
}

TEST_F(CompactTest, FoldsTheModelsCase) {
  const std::string arpa =
      "\\data\\\nngram 1=5\nngram 2=2\n\\1-grams:\n-9 <s>\n-1 </s>\n-3 Ab -2\n-2 AB -1\n-4 C\n"
      "\\2-grams:\n-0.5 Ab C\n-0.7 AB C\n\\end\\\n";
  const Lexicon lexicon = MakeLexicon("ab a b\nc c\n");
  EXPECT_TRUE(FailsWith([&] { Build(lexicon, Lines(arpa)); }, {"Ab, AB, C", "letter case"}));
  CompactGraphOptions options = Separator(2);
  options.respell = [](std::string_view word) { return word == "C" ? "c" : "ab"; };
  Build(lexicon, Lines(arpa), options);
  EXPECT_EQ(Say(Peaks("ab|c")), "ab c");
  EXPECT_NEAR(path_.graph_cost, kLn10 * (2 + 0.5 + 1), 1e-4);

  LineReader lines = Lines(arpa);
  EXPECT_EQ(ReadArpaVocabulary(lines), (std::vector<std::string>{"Ab", "AB", "C"}));
}

TEST_F(CompactTest, StopsAtBadModelsAndBeforeMemoryRunsOut) {
  const auto fails = [&](const std::string& body, std::initializer_list<std::string_view> parts) {
    return FailsWith([&] { Build(MakeLexicon("c c\n"), Lines("\\data\\\n" + body)); }, parts);
  };
  EXPECT_TRUE(fails("ngram 1=9\nngram 2=1000\nngram 3=90000000000000\n\\1-grams:\n",
                    {"needs about", "--max-order=2", "rescore"}));
  EXPECT_TRUE(fails("ngram 1=2\n\\1-grams:\n-1 <s>\n-1 c\n\\end\\\n", {"no sentence can end"}));
  EXPECT_TRUE(
      fails("ngram 1=2\n\\1-grams:\n-1 </s>\n-1 c\n\\end\\\n", {"no unigram for the start"}));
  EXPECT_TRUE(
      fails("ngram 1=3\nngram 2=2\n\\1-grams:\n-1 <s>\n-1 </s>\n-1 c\n"
            "\\2-grams:\n-1 <s> c\n-2 <s> c\n\\end\\\n",
            {"'<s> c' is listed twice"}));

  CompactGraphOptions options = Separator(2);
  options.max_order = 1;
  BuildSmall(options);
  EXPECT_EQ(Say(Peaks("ab|c")), "ab c");
  EXPECT_NEAR(path_.graph_cost, kLn10 * (1 + 3 + 1), 1e-4);
}

TEST_F(CompactTest, AnyDamageIsAnError) {
  BuildSmall();
  const std::string bytes = dir_.Read("graph");
  const auto is_refused = [&](const std::string& damaged) {
    return FailsWith([&] { ExpandToTlg(CompactGraph(dir_.Write("copy", damaged))); }, {"copy: "});
  };
  int unnoticed = 0;
  for (size_t at = 0; at < bytes.size(); ++at) {
    if (at % 15 == 0) {
      EXPECT_TRUE(is_refused(bytes.substr(0, at))) << at;
    }
    std::string damaged = bytes;
    damaged[at] = static_cast<char>(damaged[at] ^ 1 << at % 8);
    unnoticed += is_refused(damaged) ? 0 : 1;
  }
  // Only the padding after the states is never read.
  const size_t state_bytes = report_.state_count * sizeof(compact::State);
  EXPECT_EQ(unnoticed, compact::Padded(state_bytes) - state_bytes);

  std::string later = bytes;
  later[compact::kMagic.size()] = 2;
  EXPECT_TRUE(FailsWith([&] { CompactGraph(dir_.Write("later", later)); }, {"version 2"}));
}

TEST_F(CompactTest, RescoringGivesEachPathTheNewModelsCost) {
  for (int seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Lexicon lexicon = MakeLexicon(RandomLexicon(random), true);
    const std::string old_arpa = Model(random, 1 + seed % 3).Arpa();
    const Transducer old_model = ToGrammar(old_arpa, lexicon);
    const Model new_model(random, 2 + seed % 4);
    CompactDecoderOptions options = Exact(4);
    options.word_penalty = -1;
    CompactDecoder decoder(Build(lexicon, Lines(old_arpa), Separator(seed / 3 % 3)), options);
    std::vector<Lattice> lattices(1);  // An empty one too.
    for (const int frames : {3, 12}) {
      decoder.Decode(RandomMatrix(frames, 5, seed + frames, 5));
      lattices.push_back(decoder.WordLattice().lattice);
    }
    std::vector<Lattice> rescored = lattices;
    LineReader arpa = Lines(new_model.Arpa());
    RescoreLattices(*graph_, arpa, rescored);

    for (size_t i = 0; i < lattices.size(); ++i) {
      const Hypotheses before = ListPaths(lattices[i]);
      const Hypotheses after = ListPaths(rescored[i]);
      ASSERT_EQ(after.path_count(), before.path_count());
      for (auto [words, path] : before.best) {
        std::vector<std::string> sentence{"<s>"};
        for (const int32_t word : words) sentence.emplace_back(graph_->Word(word));
        sentence.emplace_back("</s>");
        path.graph_cost += new_model.Cost(sentence) - SentenceCost(old_model, words);
        ExpectSamePath(after.best.at(words), path);
      }
    }
  }
}

TEST_F(CompactTest, RescoringKeepsBoostsAndUnknownWords) {
  const HotPhrase phrase{{"cac"}, 1};
  const Hotwords hotwords(BuildSmall(), {&phrase, 1}, SpellLetters);
  CompactDecoder decoder(*graph_, Exact(), &hotwords);
  decoder.Decode(Peaks("ab|c|ab|cac"));
  Lattice lattice = decoder.WordLattice().lattice;
  LineReader arpa = Lines(
      "\\data\\\nngram 1=3\nngram 2=1\n\\1-grams:\n-9 <s>\n-2 </s>\n-4 ab -0.5\n"
      "\\2-grams:\n-1 ab ab\n\\end\\\n");
  RescoreLattices(*graph_, arpa, {&lattice, 1});
  const Hypotheses all = ListPaths(lattice);
  EXPECT_NEAR(all.Best().graph_cost, kLn10 * (4 + 0.5 + 3 + 4 + 0.5 + 3 + 2) - 1, 1e-4);
}

}  // namespace
}  // namespace hearken
