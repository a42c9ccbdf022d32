#pragma once
#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "base/state-index.h"
#include "graph/fst/token-fst.h"
#include "graph/search-graph.h"
#include "lattice/lattice.h"

namespace hearken {

// Among a path's tokens, it follows a word's last unit and takes no frame.
inline constexpr int32_t kEndOfWord = -1;

// Where the words of a frame-level lattice meet. Its labels do not say: a determinized graph
// names a word only once the units tell it from all others, which may be after its last.
struct WordBoundaries {
  // For each state of the lattice: the last word is complete, and the next has not begun.
  std::vector<bool> between_words;
  int32_t space_token = 0;  // The optional unit between words, or 0.

  bool IsGap(int32_t token) const { return token == kBlankToken || token == space_token; }
};

// Infers the boundaries from a graph alone, whoever built it. A state lies between words if the
// utterance could end there, with no more frames or words. That finds every boundary under a
// back-off language model, which lets a sentence end after any word.
template <SearchGraph Graph>
class BoundaryFinder {
 public:
  using State = typename Graph::State;

  // The graph must outlive this object.
  explicit BoundaryFinder(Graph& graph) : graph_(graph) { space_token_ = FindSpace(); }

  // `states` has the graph's state for each state of a lattice.
  WordBoundaries Find(std::span<const State> states) {
    WordBoundaries boundaries{{}, space_token_};
    boundaries.between_words.reserve(states.size());
    for (const State state : states) boundaries.between_words.push_back(CouldEnd(state));
    return boundaries;
  }

 private:
  struct UnitArc {
    int32_t token;
    int32_t word;
    State target;

    bool operator==(const UnitArc&) const = default;
  };

  // Whether `wanted` holds for a state that arcs with no token and no word reach from `state`.
  template <typename Predicate>
  bool AnyInClosure(State state, Predicate wanted) {
    if (wanted(state)) return true;
    if (!graph_.HasEpsilonArcs(state)) return false;
    closure_.Clear(0);
    closure_.Insert(state);
    for (int32_t i = 0; i < closure_.size(); ++i) {
      if (i > 0 && wanted(closure_[i])) return true;
      graph_.ForEachEpsilonArc(closure_[i], [&](int32_t word, float, State target) {
        if (word == 0) closure_.Insert(target);
      });
    }
    return false;
  }

  bool CouldEnd(State state) {
    return AnyInClosure(state, [&](State end) { return graph_.FinalCost(end) != kInfiniteCost; });
  }

  std::vector<UnitArc> UnitArcs(State state) {
    std::vector<UnitArc> arcs;
    AnyInClosure(state, [&](State source) {
      graph_.ForEachTokenArc(source, [&](int32_t token, int32_t word, float, State target) {
        if (token > kBlankToken) arcs.push_back({token, word, target});
      });
      return false;
    });
    return arcs;
  }

  // The space is the unit after which an utterance can still begin in all the other ways.
  int32_t FindSpace() {
    const std::vector<UnitArc> first = UnitArcs(graph_.Start());
    for (const UnitArc& space : first) {
      const auto other = [&](const UnitArc& arc) { return arc.token != space.token; };
      if (space.word != 0 || std::none_of(first.begin(), first.end(), other)) continue;
      const std::vector<UnitArc> second = UnitArcs(space.target);
      const auto lost = [&](const UnitArc& arc) {
        return other(arc) && std::find(second.begin(), second.end(), arc) == second.end();
      };
      if (std::none_of(first.begin(), first.end(), lost)) return space.token;
    }
    return 0;
  }

  Graph& graph_;
  StateIndex<State> closure_;
  int32_t space_token_ = 0;
};

}  // namespace hearken
