#pragma once
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "base/error.h"
#include "base/state-index.h"
#include "graph/search-graph.h"
#include "search/beam-cutoff.h"
#include "search/search-options.h"
#include "search/trellis.h"

namespace hearken {

enum class SearchEnd {
  kComplete,  // A path reached a final state.
  kPartial,   // None did, so paths end wherever they are.
  kNoPath,    // At some frame no arc could be taken.
};

// Frame-synchronous Viterbi beam search: Begin, a Step for each frame, End. One object serves
// many utterances and reuses its memory. The graph must outlive it.
template <typename Graph>
requires SearchGraph<Graph> || PruningGraph<Graph>
class BeamSearch {
 public:
  using State = typename Graph::State;

  BeamSearch(Graph& graph, const SearchOptions& options)
      : graph_(graph), options_(options), trellis_(options.keep_lattice, options.lattice_beam) {
    options.Check();
  }

  void Begin() {
    trellis_.Clear();
    node_states_.clear();
    frames_since_pruning_ = 0;
    OpenFrame(0);
    Reach(graph_.Start(), {0, Trellis::kNone, 0, 0, 0, 0});
    CloseFrame(kLargestCost);
  }

  // `scores` are one frame's log-likelihoods. They may be -inf, but not NaN or +inf.
  void Step(std::span<const float> scores) {
    ScaleScores(scores);
    if (index_.size() == 0) return;
    if (++frames_since_pruning_ >= options_.prune_interval && trellis_.WorthPruning()) Prune();
    const float beam = SelectSurvivors();
    OpenFrame(index_.size());
    CloseFrame(FollowTokenArcs(scores, beam));
  }

  // Settles where paths end. More frames may still follow.
  SearchEnd End() {
    exits_.clear();
    for (int32_t i = 0; i < index_.size(); ++i) {
      const float cost = graph_.FinalCost(index_[i]);
      if (cost != kInfiniteCost) exits_.push_back({first_node_ + i, cost});
    }
    return exits_.empty() ? Pause() : SearchEnd::kComplete;
  }

  // In place of End: paths end wherever they are, as the utterance goes on.
  SearchEnd Pause() {
    exits_.clear();
    for (int32_t i = 0; i < index_.size(); ++i) exits_.push_back({first_node_ + i, 0});
    return exits_.empty() ? SearchEnd::kNoPath : SearchEnd::kPartial;
  }

  // After an End that found a path. Acoustic costs are unscaled in both.
  Path BestPath() const { return trellis_.BestPath(exits_); }
  Lattice StateLattice() { return trellis_.ToLattice(exits_, lattice_nodes_); }

  // The graph's state for each state of the last StateLattice. Only with options.keep_lattice.
  std::vector<State> LatticeStates() const {
    HEARKEN_CHECK(options_.keep_lattice);
    std::vector<State> states;
    states.reserve(lattice_nodes_.size());
    for (const int32_t node : lattice_nodes_) states.push_back(node_states_[node]);
    return states;
  }

  // How many (frame, state) pairs are remembered.
  int32_t node_count() const { return trellis_.size(); }

 private:
  struct Survivor {
    State state;
    int32_t node;
    float cost;  // Above the best survivor's, which keeps floats precise in long utterances.
  };

  static constexpr float kLargestCost = std::numeric_limits<float>::max();
  static constexpr size_t kPrefetchDistance = 8;

  void ScaleScores(std::span<const float> scores) {
    const int32_t tokens = graph_.largest_token();
    if (std::ssize(scores) < tokens) {
      throw Error(
          "the scores have {} columns but the graph uses {} tokens; build the graph from the "
          "units that the model was trained on",
          scores.size(), tokens);
    }
    token_costs_.resize(static_cast<size_t>(tokens) + 1);
    token_costs_[0] = kInfiniteCost;
    if (options_.acoustic_scale > 0) {
      // Minus infinity needs no care here, so the compiler can vectorise it.
      const float factor = -options_.acoustic_scale;
      std::transform(scores.begin(), scores.begin() + tokens, token_costs_.begin() + 1,
                     [factor](float score) { return std::max(factor * score, -kLargestCost); });
    } else {
      for (int32_t i = 0; i < tokens; ++i)
        token_costs_[i + 1] = scores[i] == -kInfiniteCost ? kInfiniteCost : 0;
    }
  }

  void OpenFrame(size_t expected_size) {
    index_.Clear(expected_size);
    first_node_ = trellis_.size();
  }

  void CloseFrame([[maybe_unused]] float limit) {
    if constexpr (SearchGraph<Graph>) FollowEpsilonArcs(limit);
    if (!options_.keep_lattice) return;
    node_states_.insert(node_states_.end(), index_.states().begin(), index_.states().end());
  }

  void Prune() {
    trellis_.Prune(index_.size());
    first_node_ = trellis_.size() - index_.size();
    frames_since_pruning_ = 0;
    size_t kept = 0;
    for (int32_t node = 0; node < std::ssize(node_states_); ++node) {
      if (trellis_.Survived(node)) node_states_[kept++] = node_states_[node];
    }
    node_states_.resize(kept);
  }

  // Returns the state's number in this frame if it was there before and now costs less.
  int32_t Reach(State state, const Trellis::Link& link) {
    const int32_t new_number = index_.size();
    const int32_t number = index_.Insert(state);
    if (number == new_number) {
      trellis_.AddNode(link);
      return Trellis::kNone;
    }
    return trellis_.AddLink(first_node_ + number, link) ? number : Trellis::kNone;
  }

  // Fills survivors_ from the current frame, and returns the beam for the next.
  float SelectSurvivors() {
    const int32_t count = index_.size();
    costs_.resize(count);
    for (int32_t i = 0; i < count; ++i) costs_[i] = trellis_.Cost(first_node_ + i);
    if constexpr (PruningGraph<Graph>) {
      if (graph_.has_tentative_states()) RankTentativeStatesSecond();
    }
    const Cutoff cutoff = ChooseCutoff(options_, costs_, scratch_);
    survivors_.resize(count);
    size_t kept = 0;
    for (int32_t i = 0; i < count; ++i) {
      survivors_[kept] = {index_[i], first_node_ + i, trellis_.Cost(first_node_ + i) - cutoff.best};
      if (costs_[i] == cutoff.best) best_state_ = index_[i];
      kept += costs_[i] <= cutoff.limit ? 1 : 0;
    }
    survivors_.resize(kept);
    return cutoff.next_beam;
  }

  bool IsTentative([[maybe_unused]] State state) const {
    if constexpr (PruningGraph<Graph>) return graph_.IsTentative(state);
    return false;
  }

  void RankTentativeStatesSecond() {
    float best = kInfiniteCost;
    for (int32_t i = 0; i < index_.size(); ++i) {
      best = std::min(best, IsTentative(index_[i]) ? kInfiniteCost : costs_[i]);
    }
    if (best >= kLargestCost) return;
    const float second = std::nextafter(best, kInfiniteCost);
    for (int32_t i = 0; i < index_.size(); ++i) {
      costs_[i] = costs_[i] < second && IsTentative(index_[i]) ? second : costs_[i];
    }
  }

  template <typename Budget, typename Visit>
  void ForEachTokenArc(State state, Budget budget, Visit visit) {
    if constexpr (PruningGraph<Graph>) {
      graph_.ForEachTokenArc(state, budget, visit);
    } else {
      graph_.ForEachTokenArc(state, visit);
    }
  }

  // Returns the cost beyond which the new frame's states are out of the beam.
  [[gnu::flatten]] float FollowTokenArcs(std::span<const float> scores, float beam) {
    const float* const token_costs = token_costs_.data();
    if constexpr (PruningGraph<Graph>) graph_.BeginFrame(token_costs_);
    // The best state's successors give a tight limit before anything is stored.
    float least = kLargestCost;
    ForEachTokenArc(
        best_state_, [&] { return least; },
        [&](int32_t token, int32_t, float arc_cost, State to) {
          if (!IsTentative(to)) least = std::min(least, arc_cost + token_costs[token]);
        });
    float limit = std::min(least + beam, kLargestCost);
    const size_t count = survivors_.size();
    for (size_t i = 0; i < count; ++i) {
      if constexpr (SearchGraph<Graph>) {
        graph_.Prefetch(survivors_[std::min(i + kPrefetchDistance, count - 1)].state);
      }
      const Survivor from = survivors_[i];
      ForEachTokenArc(
          from.state, [&] { return limit - from.cost; },
          [&](int32_t token, int32_t word, float arc_cost, State to) {
            const float cost = from.cost + arc_cost + token_costs[token];
            if (!(cost <= limit)) return;
            if (!IsTentative(to)) limit = std::min(limit, cost + beam);
            Reach(to, {std::max(cost, -kLargestCost), from.node, token, word, arc_cost,
                       -scores[token - 1]});
          });
    }
    return limit;
  }

  // Bellman and Ford's relaxation. Each round follows the states that the last one added or made
  // cheaper.
  [[gnu::flatten]] void FollowEpsilonArcs(float limit) {
    int32_t known = 0;
    improved_.clear();
    for (uint32_t round = 1; known < index_.size() || !improved_.empty(); ++round) {
      if (round >= kSuspiciousRounds && !improved_.empty()) WatchForCycle(round);
      const size_t count = SelectEpsilonSources(known, limit);
      known = index_.size();
      for (size_t i = 0; i < count; ++i) {
        graph_.Prefetch(index_[sources_[std::min(i + kPrefetchDistance, count - 1)]]);
        const int32_t node = first_node_ + sources_[i];
        const float node_cost = trellis_.Cost(node);
        graph_.ForEachEpsilonArc(index_[sources_[i]], [&](int32_t word, float arc_cost, State to) {
          const float cost = std::max(node_cost + arc_cost, -kLargestCost);
          if (cost > limit) return;
          const int32_t number = Reach(to, {cost, node, 0, word, arc_cost, 0});
          if (number != Trellis::kNone && number < known) improved_.push_back(number);
        });
      }
    }
  }

  // Moves to sources_ the states, improved or numbered from `first_new`, that have epsilon arcs
  // worth following, and counts them. With no branch to wait for, the cache misses overlap.
  size_t SelectEpsilonSources(int32_t first_new, float limit) {
    sources_.resize(std::max(sources_.size(), improved_.size() + index_.size() - first_new));
    size_t count = 0;
    const auto consider = [&](int32_t number) {
      const bool has_arcs = graph_.HasEpsilonArcs(index_[number]);
      const bool in_beam = trellis_.Cost(first_node_ + number) <= limit;
      sources_[count] = number;
      count += has_arcs && in_beam ? 1 : 0;
    };
    for (const int32_t number : improved_) consider(number);
    for (int32_t number = first_new; number < index_.size(); ++number) consider(number);
    improved_.clear();
    return count;
  }

  // No ordinary graph needs this many rounds.
  static constexpr uint32_t kSuspiciousRounds = 8;

  [[gnu::noinline]] void WatchForCycle(uint32_t round) {
    std::sort(improved_.begin(), improved_.end());
    improved_.erase(std::unique(improved_.begin(), improved_.end()), improved_.end());
    if (std::has_single_bit(round)) trellis_.CheckForNegativeCycle(first_node_ + improved_[0]);
  }

  Graph& graph_;
  SearchOptions options_;
  Trellis trellis_;
  int frames_since_pruning_ = 0;
  std::vector<State> node_states_;  // Empty unless lattices are kept.
  std::vector<int32_t> lattice_nodes_;

  // The current frame: the state numbered i has the node first_node_ + i.
  StateIndex<State> index_;
  int32_t first_node_ = 0;
  std::vector<Trellis::Exit> exits_;

  // Scratch for one Step.
  std::vector<float> token_costs_;
  std::vector<float> costs_;
  std::vector<float> scratch_;
  std::vector<Survivor> survivors_;
  State best_state_{};
  std::vector<int32_t> sources_;
  std::vector<int32_t> improved_;
};

}  // namespace hearken
