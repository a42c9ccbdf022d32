#include "lattice/rescore.h"

#include <algorithm>
#include <cmath>

#include "base/log.h"
#include "base/pair-map.h"
#include "base/sequence-index.h"
#include "base/strings.h"
#include "graph/compact/ngram-table.h"
#include "lattice/determinize.h"

namespace hearken {
namespace {

using WordArc = CompactGraph::WordArc;

// The words of some lattices, and which follow which. 0 stands for either end of a sentence.
struct WordPairs {
  SymbolTable words;
  PairMap pairs;

  void Add(const CompactGraph& graph, const Lattice& lattice) {
    if (lattice.state_count() == 0) return;
    const std::vector<uint32_t> offsets = ArcOffsets(lattice);
    std::vector<std::vector<int32_t>> last_words(lattice.state_count());
    last_words[lattice.start] = {0};
    for (int32_t state = 0; state < lattice.state_count(); ++state) {
      std::vector<int32_t> lasts = std::move(last_words[state]);
      std::ranges::sort(lasts);
      lasts.erase(std::unique(lasts.begin(), lasts.end()), lasts.end());
      if (lattice.finals[state].possible()) {
        for (const int32_t last : lasts) pairs.Insert(last, 0, 0);
      }
      for (uint32_t i = offsets[state]; i < offsets[state + 1]; ++i) {
        const int32_t word = lattice.arcs[i].word;
        std::vector<int32_t>& next = last_words[lattice.arcs[i].target];
        if (word == 0) {
          next.insert(next.end(), lasts.begin(), lasts.end());
          continue;
        }
        next.push_back(word);
        for (const int32_t last : lasts) pairs.Insert(last, word, 0);
        if (word > 0 && word < graph.word_limit() && words.FindSymbol(word) == nullptr) {
          words.Add(graph.Word(word), word);
        }
      }
    }
  }
};

// Splits each state of a lattice by the histories that either model tells apart.
class Rescorer {
 public:
  Rescorer(const CompactGraph& graph, const NgramTable& table) : graph_(graph), table_(table) {}

  Lattice Rescore(const Lattice& input) {
    output_ = {};
    output_.tokens = input.tokens;
    index_ = {};
    histories_.clear();
    copies_.assign(input.state_count(), {});
    if (input.state_count() == 0) return {};
    Intern(input.start, {NgramTable::kStartContext, {{0, graph_.start()}}});
    const std::vector<uint32_t> offsets = ArcOffsets(input);
    for (int32_t state = 0; state < input.state_count(); ++state) {
      for (const int32_t copy : copies_[state]) {
        const History history = std::move(histories_[copy]);
        LatticeWeight end = input.finals[state];
        if (end.possible()) end.graph += EndChange(history);
        if (end.possible()) output_.finals[copy] = end;
        for (uint32_t i = offsets[state]; i < offsets[state + 1]; ++i) {
          LatticeArc arc = input.arcs[i];
          History next = history;
          if (arc.word != 0) arc.weight.graph += WordChange(next, arc.word);
          if (!arc.weight.possible()) continue;
          output_.arcs.push_back({copy, Intern(arc.target, std::move(next)), arc.word, arc.weight});
        }
      }
    }
    SortArcsBySource(output_);
    HEARKEN_CHECK(SortTopologically(output_));
    return std::move(output_);
  }

 private:
  // The graph may back off at will, so several of its states can follow the same words.
  struct History {
    uint32_t context;           // Of the new model.
    std::vector<WordArc> ways;  // In order of state; each cost is above the best way's.
  };

  int32_t Intern(int32_t input_state, History history) {
    spelling_ = {input_state, static_cast<int32_t>(history.context)};
    for (const WordArc& way : history.ways) {
      spelling_.push_back(static_cast<int32_t>(way.target));
      spelling_.push_back(SpellCost(way.cost, DeterminizeOptions().delta));
    }
    const int32_t state = index_.Insert(spelling_);
    if (state == output_.state_count()) {
      copies_[input_state].push_back(output_.AddState());
      histories_.push_back(std::move(history));
    }
    return state;
  }

  // Returns the least cost of the word, without that of its spelling.
  float FollowGraph(std::vector<WordArc>& ways, int32_t word) {
    found_.clear();
    const bool has_arcs = word > 0 && word < graph_.word_limit() && graph_.HasArcs(word);
    for (const WordArc& way : ways) {
      const size_t first = found_.size();
      if (has_arcs) {
        graph_.FindWordArcs(way.target, graph_.Spellings(word)[0], found_);
      } else {
        graph_.FindNewWordArcs(way.target, found_);
      }
      for (WordArc& arc : std::span(found_).subspan(first)) arc.cost += way.cost;
    }
    if (found_.empty()) {
      throw Error("{} does not allow a lattice's word {}; give the graph that made the lattices",
                  graph_.name(), word);
    }
    const float least = std::ranges::min(found_, {}, &WordArc::cost).cost;
    std::ranges::sort(found_, {},
                      [](const WordArc& arc) { return std::pair(~arc.target, arc.cost); });
    ways.clear();
    for (const WordArc& arc : found_) {
      const WordArc way{arc.cost - least, arc.target};
      const auto makes_needless = [&](const WordArc& other) { return Covers(other, way); };
      if (std::ranges::none_of(ways, makes_needless)) ways.push_back(way);
    }
    return least - (has_arcs ? graph_.Spellings(word)[0].cost : 0);
  }

  // Whether backing off from `way` reaches the state of `lower` as cheaply.
  bool Covers(WordArc way, const WordArc& lower) const {
    constexpr float kRounding = 1e-4;
    while (way.target != compact::kNoState && way.target > lower.target) {
      const compact::State& state = graph_.State(way.target);
      way = {way.cost + state.backoff_cost, state.backoff};
    }
    return way.target == lower.target && way.cost <= lower.cost + kRounding;
  }

  float WordChange(History& history, int32_t word) {
    const float old_cost = FollowGraph(history.ways, word);
    float cost = 0;
    if (table_.Advance(history.context, word, cost)) return cost - old_cost;
    if (!std::isfinite(graph_.new_word_cost())) {
      throw Error("the language model lacks the grammar's word '{}'; add it",
                  Printable(graph_.Word(word)));
    }
    std::vector<WordArc> unigrams{{0, 0}};
    return cost + FollowGraph(unigrams, word) - old_cost;
  }

  float EndChange(const History& history) const {
    float old_cost = kInfiniteCost;
    for (const WordArc& way : history.ways) {
      old_cost = std::min(old_cost, way.cost + graph_.State(way.target).final_cost);
    }
    old_cost -= compact::SeparatorCost(graph_.separator(), graph_.separator_unit(), 0);
    // A partial result may stop where a grammar cannot.
    return table_.EndCost(history.context) - (old_cost != kInfiniteCost ? old_cost : 0);
  }

  const CompactGraph& graph_;
  const NgramTable& table_;
  Lattice output_;
  SequenceIndex index_;                       // Numbered as the output states are,
  std::vector<History> histories_;            // and so are these.
  std::vector<std::vector<int32_t>> copies_;  // The output states of each input state.
  std::vector<int32_t> spelling_;
  std::vector<WordArc> found_;
};

}  // namespace

void RescoreLattices(const CompactGraph& graph, LineReader& arpa, std::span<Lattice> lattices,
                     const Respell& respell) {
  WordPairs needed;
  for (Lattice& lattice : lattices) {
    if (!SortTopologically(lattice)) throw Error("a lattice has a cycle, so it cannot be rescored");
    needed.Add(graph, lattice);
  }
  ArpaReader reader(arpa);
  const NgramTable table(reader, needed.words, respell, &needed.pairs);

  std::vector<std::string_view> missing;
  for (const int32_t word : IdsInByteOrder(needed.words)) {
    if (!table.HasWord(word)) missing.emplace_back(needed.words.Symbol(word));
  }
  if (!missing.empty() && std::ssize(missing) == needed.words.size()) {
    throw Error("{} has none of the lattices' words ({}); check that both use the same letter case",
                arpa.name(), NameSome(missing));
  }
  if (!missing.empty()) {
    LogWarning("words that {} lacks, which keep the graph's unigram cost: {} ({})", arpa.name(),
               missing.size(), NameSome(missing));
  }
  Rescorer rescorer(graph, table);
  for (Lattice& lattice : lattices) lattice = rescorer.Rescore(lattice);
}

}  // namespace hearken
