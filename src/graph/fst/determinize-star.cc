#include "graph/fst/determinize-star.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <span>
#include <utility>
#include <vector>

#include "base/pair-map.h"
#include "base/ragged.h"
#include "base/random.h"

namespace hearken {
namespace {

using Arc = Transducer::Arc;

// Strings of output labels, numbered so that equal strings have equal numbers.
class StringTrie {
 public:
  static constexpr int32_t kEmpty = 0;

  int32_t Append(int32_t string, int32_t label) {
    if (label == 0) return string;
    const auto next = static_cast<int32_t>(nodes_.size());
    const int32_t found = children_.Insert(string, label, next);
    if (found == next) nodes_.push_back({string, label, nodes_[string].length + 1});
    return found;
  }

  int32_t CommonPrefix(int32_t a, int32_t b) const {
    while (a != b && a != kEmpty && b != kEmpty) {
      int32_t& longer = nodes_[a].length >= nodes_[b].length ? a : b;
      longer = nodes_[longer].parent;
    }
    return a == b ? a : kEmpty;
  }

  // Those that follow `prefix`.
  std::vector<int32_t> Labels(int32_t string, int32_t prefix = kEmpty) const {
    std::vector<int32_t> labels;
    for (; string != prefix; string = nodes_[string].parent) labels.push_back(nodes_[string].label);
    std::ranges::reverse(labels);
    return labels;
  }

  int32_t WithoutPrefix(int32_t string, int32_t prefix) {
    if (prefix == kEmpty) return string;
    int32_t rest = kEmpty;
    for (const int32_t label : Labels(string, prefix)) rest = Append(rest, label);
    return rest;
  }

 private:
  struct Node {
    int32_t parent = kEmpty;
    int32_t label = 0;
    int32_t length = 0;
  };
  std::vector<Node> nodes_{Node{}};
  PairMap children_;
};

// The weighted subset construction (Mohri, 1997), with an epsilon closure of each subset.
class Determinizer {
 public:
  // `source` must be connected and sorted by input label.
  Determinizer(const Transducer& source, const DeterminizeStarOptions& options)
      : source_(source), options_(options), positions_(source.num_states(), kAbsent) {}

  Transducer Run() {
    const Element start{source_.start(), StringTrie::kEmpty, 0};
    result_.SetStart(FindState({&start, 1}));
    for (int subset = 0; subset < subsets_.size(); ++subset) {
      FollowEpsilons(subsets_[subset]);
      arcs_.clear();
      AddEnding(states_[subset]);
      AddTransitions();
      result_.SetArcs(states_[subset], arcs_);
    }
    return std::move(result_);
  }

 private:
  static constexpr int32_t kAbsent = -1;

  // A state of the source, with the output and the cost that are still owed on reaching it.
  struct Element {
    int32_t state;
    int32_t string;
    float cost;
  };

  // An element of a closure, and the part of its cost that its epsilon arcs have yet to pass on.
  struct Reached {
    int32_t state;
    int32_t string;
    double cost;
    double pending;
    bool is_queued = false;
    size_t visits = 0;
  };

  double Plus(double a, double b) const {
    const double least = std::min(a, b);
    if (!options_.use_log || std::max(a, b) == Transducer::kNever) return least;
    return least - std::log1p(std::exp(-std::abs(a - b)));
  }

  void RequireSameOutput(int32_t a, int32_t b) const {
    if (a == b) return;
    throw Error(
        "the FST cannot be determinized: one input puts out both the labels [{}] and [{}]; in a "
        "lexicon, end each pronunciation that equals or begins another with #1, #2 and so on",
        fmt::join(strings_.Labels(a), " "), fmt::join(strings_.Labels(b), " "));
  }

  // Fills closure_, by the generic shortest-distance algorithm (Mohri, 2002).
  void FollowEpsilons(std::span<const Element> subset) {
    // Without a cycle, no state is visited more often than there are states.
    constexpr size_t kMostRounds = 100'000;
    closure_.clear();
    for (const Element& element : subset) Reach(element.state, element.string, element.cost);
    for (; !queue_.empty(); queue_.pop_front()) {
      const Reached from = closure_[queue_.front()];
      if (from.visits > kMostRounds + closure_.size()) {
        throw Error(
            "the FST cannot be determinized: a cycle of epsilon inputs makes its paths ever more "
            "probable; remove the cycle or raise its cost");
      }
      closure_[queue_.front()] = {from.state,         from.string, from.cost,
                                  Transducer::kNever, false,       from.visits + 1};
      for (const Arc& arc : source_.arcs(from.state)) {
        if (arc.input != 0) break;
        if (arc.cost == Transducer::kNever) continue;
        Reach(arc.next, strings_.Append(from.string, arc.output), from.pending + arc.cost);
      }
    }
    for (const Reached& reached : closure_) positions_[reached.state] = kAbsent;
  }

  void Reach(int32_t state, int32_t string, double cost) {
    constexpr double kNegligible = 1e-6;
    int32_t& position = positions_[state];
    if (position == kAbsent) {
      position = static_cast<int32_t>(closure_.size());
      closure_.push_back({state, string, Transducer::kNever, Transducer::kNever});
    }
    Reached& reached = closure_[position];
    RequireSameOutput(reached.string, string);
    const double before = std::exchange(reached.cost, Plus(reached.cost, cost));
    reached.pending = Plus(reached.pending, cost);
    const std::span<const Arc> arcs = source_.arcs(state);
    if (before - reached.cost > kNegligible && !arcs.empty() && arcs.front().input == 0 &&
        !std::exchange(reached.is_queued, true)) {
      queue_.push_back(position);
    }
  }

  void AddEnding(int32_t state) {
    double cost = Transducer::kNever;
    int32_t string = StringTrie::kEmpty;
    for (const Reached& reached : closure_) {
      const float final_cost = source_.final_cost(reached.state);
      if (final_cost == Transducer::kNever) continue;
      if (cost != Transducer::kNever) RequireSameOutput(string, reached.string);
      string = reached.string;
      cost = Plus(cost, reached.cost + final_cost);
    }
    if (string == StringTrie::kEmpty) {
      result_.SetFinalCost(state, static_cast<float>(cost));
    } else {
      AddArc(0, string, cost, result_.AddState({}, 0));
    }
  }

  void AddTransitions() {
    moves_.clear();
    for (const Reached& reached : closure_) {
      for (const Arc& arc : source_.arcs(reached.state)) {
        if (arc.input == 0 || arc.cost == Transducer::kNever) continue;
        moves_.push_back({arc.input, strings_.Append(reached.string, arc.output),
                          static_cast<float>(reached.cost + arc.cost), arc.next});
      }
    }
    std::ranges::sort(moves_, {}, [](const Arc& move) { return std::pair(move.input, move.next); });
    for (auto begin = moves_.begin(), end = begin; begin != moves_.end(); begin = end) {
      while (end != moves_.end() && end->input == begin->input) ++end;
      AddTransition({begin, end});
    }
  }

  // The moves share their input. The arc takes the output and the cost that they have in common.
  void AddTransition(std::span<const Arc> moves) {
    next_.clear();
    double cost = Transducer::kNever;
    int32_t prefix = moves.front().output;
    for (const Arc& move : moves) {
      cost = Plus(cost, move.cost);
      prefix = strings_.CommonPrefix(prefix, move.output);
      if (next_.empty() || next_.back().state != move.next) {
        next_.push_back({move.next, move.output, move.cost});
      } else {
        RequireSameOutput(next_.back().string, move.output);
        next_.back().cost = static_cast<float>(Plus(next_.back().cost, move.cost));
      }
    }
    for (Element& element : next_) {
      element.string = strings_.WithoutPrefix(element.string, prefix);
      element.cost = static_cast<float>(element.cost - cost);
    }
    AddArc(moves.front().input, prefix, cost, FindState(next_));
  }

  void AddArc(int32_t input, int32_t string, double cost, int32_t next) {
    std::vector<int32_t> labels = strings_.Labels(string);
    for (; labels.size() > 1; labels.pop_back()) {
      const Arc link{0, labels.back(), 0, next};
      next = result_.AddState({&link, 1});
    }
    arcs_.push_back({input, labels.empty() ? 0 : labels.front(), static_cast<float>(cost), next});
  }

  // The state of the result for a subset, which is sorted by state and is new or not.
  int32_t FindState(std::span<const Element> subset) {
    // Costs need only be near, so they stay out of the hash.
    uint64_t hash = 0;
    for (const Element& element : subset) {
      hash = Scramble(hash + (static_cast<uint64_t>(element.state) << 32 | element.string) + 1);
    }
    const auto alike = [&](const Element& a, const Element& b) {
      return a.state == b.state && a.string == b.string &&
             std::abs(a.cost - b.cost) <= options_.delta;
    };
    const int32_t fresh = subsets_.size();
    int32_t other =
        first_by_hash_.Insert(static_cast<int32_t>(hash >> 32), static_cast<int32_t>(hash), fresh);
    for (; other != fresh; other = next_by_hash_[other]) {
      if (std::ranges::equal(subset, subsets_[other], alike)) return states_[other];
      if (next_by_hash_[other] == kAbsent) next_by_hash_[other] = fresh;
    }
    if (options_.max_states > 0 && result_.num_states() >= options_.max_states) {
      throw Error(
          "the determinized FST has more than {} states; raise --max-states, or check that the "
          "input can be determinized",
          options_.max_states);
    }
    subsets_.Append(subset);
    next_by_hash_.push_back(kAbsent);
    return states_.emplace_back(result_.AddStates(1));
  }

  const Transducer& source_;
  const DeterminizeStarOptions& options_;
  StringTrie strings_;
  Ragged<Element> subsets_;      // As they are before their closure.
  std::vector<int32_t> states_;  // For each subset, its state in the result.
  // The subsets of each hash, as a linked list.
  PairMap first_by_hash_;
  std::vector<int32_t> next_by_hash_;
  Transducer result_;

  // For the subset at hand.
  std::vector<Reached> closure_;
  std::vector<int32_t> positions_;  // For each state of the source, its place in closure_.
  std::deque<int32_t> queue_;       // Places in closure_.
  std::vector<Arc> moves_;          // Their outputs are strings.
  std::vector<Element> next_;
  std::vector<Arc> arcs_;
};

}  // namespace

void DeterminizeStarOptions::Register(Options& options) {
  options.Add("use-log", &use_log,
              "Determinize in the log semiring, which adds the probabilities of paths; false keeps "
              "the best path's.");
  options.Add("delta", &delta, "Costs that differ by no more than this count as equal.");
  options.Add("max-states", &max_states,
              "Fail if the result reaches this many states; -1 for no limit.");
}

void DeterminizeStarOptions::Check() const {
  if (!(delta >= 0)) throw UsageError("--delta must be 0 or more, not {}", delta);
}

Transducer DeterminizeStar(Transducer source, const DeterminizeStarOptions& options) {
  // Two outputs on the way to a dead end would do no harm.
  source = Connect(source);
  if (source.start() == Transducer::kNoState) return {};
  source.SortArcs(&Arc::input);
  return Determinizer(source, options).Run();
}

}  // namespace hearken
