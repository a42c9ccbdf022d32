#include "graph/fst/lexicon-grammar.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/pair-map.h"

namespace hearken {
namespace {

using Arc = Transducer::Arc;

// -ln of the arcs' total probability.
float TotalCost(std::span<const Arc> arcs) {
  const float least = std::ranges::min(arcs, {}, &Arc::cost).cost;
  double sum = 0;
  for (const Arc& arc : arcs) sum += std::exp(least - arc.cost);
  return least - static_cast<float>(std::log(sum));
}

// State s of G keeps its number. With optional spaces it has a twin, which words lead to: the
// same arcs, and one more that takes a space to s.
class Composer {
 public:
  Composer(const TokenLexicon& lexicon, const Transducer& grammar)
      : lexicon_(lexicon), grammar_(grammar), by_units_(lexicon.entries.SortedByUnits()) {
    for (int32_t rank = 0; rank < std::ssize(by_units_); ++rank) {
      const int32_t word = lexicon.entries.words[by_units_[rank]];
      next_rank_.push_back(PairMap::kMissing);
      if (const int32_t first = first_rank_.Insert(word, 0, rank); first != rank) {
        next_rank_[rank] = std::exchange(next_rank_[first], rank);
      }
    }
  }

  Transducer Compose() {
    fst_.AddStates(grammar_.num_states());
    fst_.SetStart(grammar_.start());
    if (lexicon_.space_token != 0) first_twin_ = fst_.AddStates(grammar_.num_states());
    for (int32_t state = 0; state < grammar_.num_states(); ++state) Expand(state);
    return std::move(fst_);
  }

 private:
  // One pronunciation of one arc of G.
  struct Candidate {
    int32_t rank;  // In the dictionary order of units.
    int32_t word;
    float cost;
    int32_t next;
    std::span<const int32_t> units;
  };

  void Expand(int32_t state) {
    arcs_.clear();
    candidates_.clear();
    for (const Arc& arc : grammar_.arcs(state)) {
      if (arc.output == 0) arcs_.push_back({0, 0, arc.cost, arc.next});
      for (int32_t rank = first_rank_.Find(arc.output, 0); rank >= 0; rank = next_rank_[rank]) {
        const int32_t entry = by_units_[rank];
        candidates_.push_back({rank, arc.output, arc.cost + lexicon_.entries.costs[entry],
                               arc.next + (lexicon_.space_may_follow[entry] ? first_twin_ : 0),
                               lexicon_.entries.units[entry]});
      }
    }
    std::ranges::sort(candidates_, {}, &Candidate::rank);
    AddBranches(candidates_, 0);
    const float final_cost = grammar_.final_cost(state);
    fst_.SetArcs(state, arcs_);
    fst_.SetFinalCost(state, final_cost);
    if (lexicon_.space_token == 0) return;

    arcs_.insert(std::ranges::lower_bound(arcs_, lexicon_.space_token, {}, &Arc::input),
                 {lexicon_.space_token, 0, 0, state});
    fst_.SetArcs(first_twin_ + state, arcs_);
    fst_.SetFinalCost(first_twin_ + state, final_cost);
    if (state != grammar_.start()) return;

    // Each word pays for the choice that follows it, but the first choice follows no word.
    for (Arc& arc : arcs_) arc.cost += kSpaceChoiceCost;
    fst_.SetStart(fst_.AddState(arcs_, final_cost + kSpaceChoiceCost));
  }

  // Appends to arcs_ the arcs of the tree node whose candidates share their first `depth` units.
  void AddBranches(std::span<const Candidate> candidates, size_t depth) {
    while (!candidates.empty()) {
      const Candidate& first = candidates.front();
      size_t count = 1;
      if (first.units.size() == depth) {
        arcs_.push_back({0, first.word, first.cost, first.next});
      } else {
        const int32_t unit = first.units[depth];
        while (count < candidates.size() && candidates[count].units[depth] == unit) ++count;
        arcs_.push_back(count == 1 ? Arc{unit, first.word, first.cost,
                                         Tail(first.units.subspan(depth + 1), first.next)}
                                   : Subtree(unit, candidates.first(count), depth + 1));
      }
      candidates = candidates.subspan(count);
    }
  }

  Arc Subtree(int32_t unit, std::span<const Candidate> candidates, size_t depth) {
    const size_t begin = arcs_.size();
    AddBranches(candidates, depth);
    const std::span<Arc> branches = std::span(arcs_).subspan(begin);
    const float cost = TotalCost(branches);
    for (Arc& arc : branches) arc.cost -= cost;
    const int32_t node = fst_.AddState(branches);
    arcs_.resize(begin);
    return {unit, 0, cost, node};
  }

  // The state from which `units`, and nothing else, lead to `state`.
  int32_t Tail(std::span<const int32_t> units, int32_t state) {
    for (auto unit = units.rbegin(); unit != units.rend(); ++unit) {
      const Arc arc{*unit, 0, 0, state};
      state = tails_.Insert(*unit, state, fst_.num_states());
      if (state == fst_.num_states()) fst_.AddState({&arc, 1});
    }
    return state;
  }

  const TokenLexicon& lexicon_;
  const Transducer& grammar_;
  const std::vector<int32_t> by_units_;  // From rank to entry.
  // The ranks of each word's pronunciations, as a linked list.
  PairMap first_rank_;
  std::vector<int32_t> next_rank_;
  PairMap tails_;  // From a unit and a state to the state whose one arc that is.
  int32_t first_twin_ = 0;
  std::vector<Candidate> candidates_;
  std::vector<Arc> arcs_;  // A stack of the unfinished nodes' arcs.
  Transducer fst_;
};

}  // namespace

Transducer ComposeLexiconAndGrammar(const TokenLexicon& lexicon, const Transducer& grammar) {
  return Composer(lexicon, grammar).Compose();
}

}  // namespace hearken
