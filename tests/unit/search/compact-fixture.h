#pragma once
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <numbers>
#include <set>
#include <string>
#include <vector>

#include "base/random.h"
#include "graph/compact/compact-builder.h"
#include "graph/fst/fst-graph.h"
#include "graph/fst/fst-writer.h"
#include "graph/fst/grammar-fst.h"
#include "lattice/hypotheses.h"
#include "lattice/select-paths.h"
#include "lm/arpa.h"
#include "search/compact-decoder.h"
#include "support/test-support.h"

// Random lexicons, models and grammars, and a fixture that compiles and searches them.
namespace hearken::compact_test {

using Words = std::vector<int32_t>;

inline constexpr double kLn10 = std::numbers::ln10;
inline constexpr double kLn2 = std::numbers::ln2;
inline constexpr float kWide = 1e4;

inline LineReader Lines(const std::string& text) {
  return LineReader(Input::FromBytes(text, "text"));
}

// The units are | 1, a 2, b 3 and c 4.
inline Lexicon MakeLexicon(const std::string& text, bool has_probabilities = false) {
  SymbolTable units;
  for (const char* unit : {"|", "a", "b", "c"}) units.Add(unit, units.size() + 1);
  LineReader lines = Lines(text);
  return ReadLexicon(lines, {.has_probabilities = has_probabilities, .units = &units});
}

// So few units give homophones, prefixes and repeats. Some words have two spellings.
inline std::string RandomLexicon(Random& random) {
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
struct RandomNgrams {
  std::vector<std::map<std::string, std::pair<double, double>>> orders;

  // It lacks w5 and has w6. Suffixes may be missing, and back-off weights above 1.
  RandomNgrams(Random& random, int order) : orders(order) {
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
inline WordGrammar RandomGrammar(Random& random, const Lexicon& lexicon) {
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

inline Transducer ToGrammar(const std::string& arpa, const Lexicon& lexicon) {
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
inline double SentenceCost(const Transducer& fst, const Words& words) {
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

// Each character of `frames` is a unit that wins its frame by `margin`, or _ for the blank.
inline Matrix Peaks(std::string_view frames, float margin = 20) {
  Matrix scores(static_cast<int>(frames.size()), 5);
  for (int frame = 0; frame < scores.rows(); ++frame) {
    std::ranges::fill(scores.Row(frame), -margin);
    scores.Row(frame)[std::string_view("_|abc").find(frames[frame])] = 0;
  }
  return scores;
}

inline Words SpellLetters(std::string_view word) {
  Words units;
  for (const char letter : word) units.push_back(letter - 'a' + 2);
  return units;
}

inline CompactGraphOptions Separator(int kind) {
  CompactGraphOptions options;
  options.separator = kind == 0 ? "" : "|";
  options.separator_required = kind == 2;
  return options;
}

inline CompactDecoderOptions Exact(float lattice_beam = 5) {
  return {
      .search = {
          .acoustic_scale = 1, .beam = kWide, .keep_lattice = true, .lattice_beam = lattice_beam}};
}

// Each lattice has the other's best paths, as far as those lie within a beam of 3.
inline void ExpectSameBest(const Lattice& first, const Lattice& second) {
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

}  // namespace hearken::compact_test
