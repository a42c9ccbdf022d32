#pragma once
#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "graph/compact/compact-graph.h"
#include "graph/fst/token-fst.h"
#include "lattice/lattice.h"
#include "search/hotwords.h"
#include "search/likely-units.h"
#include "search/unknown-words.h"

namespace hearken {

// A CompactGraph as a PruningGraph, for one search. It makes up the arcs of CTC's blanks and
// repeats, of separators, hotwords and unknown words. It backs off on the way to a word's first
// unit, so it has no epsilon arcs, and it puts a word out with its last unit.
class CtcGraph {
 public:
  using State = uint64_t;

  // With `only_hotwords`, an utterance is one of their phrases. `unknown` must outlive this.
  CtcGraph(const CompactGraph& graph, float word_penalty, const Hotwords* hotwords,
           const UnknownWords& unknown, bool only_hotwords = false)
      : graph_(graph),
        cells_(graph.cells()),
        word_penalty_(word_penalty),
        separator_(graph.separator_unit()),
        needs_separator_(graph.separator() == compact::Separator::kRequired),
        hot_arcs_(hotwords != nullptr ? hotwords->arcs().data() : nullptr),
        only_hotwords_(only_hotwords),
        unknown_(unknown),
        unknown_word_(hotwords != nullptr ? hotwords->word_limit() : graph.word_limit()) {}

  int32_t unknown_word() const { return unknown_word_; }

  int32_t largest_token() const { return UnitToken(graph_.unit_count()); }

  State Start() const {
    const State separated = needs_separator_ ? kSeparated : 0;
    const bool is_hot = only_hotwords_ && hot_arcs_[0].arc_count > 0;
    return Pack(is_hot ? kHot : kBetween, graph_.start(), 0) | separated | kAfterBlank;
  }

  float FinalCost(State state) const {
    return KindOf(state) == kBetween ? graph_.State(Place(state)).final_cost : kInfiniteCost;
  }

  bool IsBetweenWords(State state) const {
    if (KindOf(state) != kHot) return KindOf(state) == kBetween;
    return Detail(state) == 0 || hot_arcs_[Detail(state)].word != 0;
  }

  // A hotword's path has an advance on its boost, which it may yet lose.
  bool has_tentative_states() const { return hot_arcs_ != nullptr && !only_hotwords_; }
  bool IsTentative(State state) const { return KindOf(state) == kHot && !only_hotwords_; }

  void BeginFrame(std::span<const float> token_costs) {
    units_.BeginFrame(token_costs.subspan(kBlankToken));
  }

  template <typename Budget, typename Visit>
  void ForEachTokenArc(State state, Budget budget, Visit visit) {
    const Kind kind = KindOf(state);
    const uint32_t detail = Detail(state);
    const int32_t last = (state & kAfterBlank) != 0 ? 0 : LastUnit(state);
    if (units_.blank_cost() <= budget()) {
      visit(kBlankToken, 0, 0.0F, (kind <= kBetween ? state & ~kDetailMask : state) | kAfterBlank);
    }
    if (last > 0 && units_.Cost(last) <= budget()) visit(UnitToken(last), 0, 0.0F, state);

    if (kind == kTree) {
      if (units_.least_cost() > budget()) return;
      if (Place(state) == kInUnknownWord) [[unlikely]] {
        return SpellFreely(&UnknownWords::Role::continues, last, 0, budget, visit);
      }
      const compact::Arc& arc = graph_.unchecked_arcs()[Place(state)];
      FollowArcs(graph_.Arcs(arc.target, arc.extent), last, 0, 0, budget, visit);
    } else if (kind == kTail) {
      const int32_t unit = cells_[detail + 1];
      if (unit != last && units_.Cost(unit) <= budget()) {
        EnterCell(unit, detail + 1, 0, Place(state), visit);
      }
    } else if (kind == kBetween) {
      if (last != 0) PrefetchWords(Place(state));
      if (PassSeparator(state, WithDetail(state, separator_), last, budget, visit)) {
        BeginWords(Place(state), last, budget, visit);
      }
    } else if (!IsBetweenWords(state)) {
      FollowHotArcs(Place(state), hot_arcs_[detail], last, 0, budget, visit);
    } else if (PassSeparator(state, state, last, budget, visit)) {
      FollowHotArcs(Place(state), hot_arcs_[detail], last, word_penalty_, budget, visit);
    }
  }

 private:
  // A state has a place in its upper 32 bits, then a kind, a detail and two flags.
  enum Kind : uint32_t {
    kTree,     // The place is the arc that was taken last, and the detail the last frame's unit.
    kBetween,  // A state of the graph, and the last frame's unit.
    kTail,     // The state after the word, which is known, and the cell of the last unit.
    kHot,      // The state before the word, and the hotwords' arc that was taken last.
  };
  static constexpr uint32_t kInUnknownWord = UINT32_MAX;  // A place of kTree.
  static constexpr State kAfterBlank = 1;
  static constexpr State kSeparated = 2;  // Between words, the separator has been passed.
  static constexpr State kDetailMask = (compact::kMostCells - 1) << 2;

  static State Pack(Kind kind, uint32_t place, uint32_t detail) {
    return State{place} << 32 | kind << 30 | detail << 2;
  }
  static Kind KindOf(State state) { return static_cast<Kind>(static_cast<uint32_t>(state) >> 30); }
  static uint32_t Place(State state) { return static_cast<uint32_t>(state >> 32); }
  static uint32_t Detail(State state) { return static_cast<uint32_t>(state & kDetailMask) >> 2; }
  static State WithDetail(State state, State detail) {
    return (state & ~kDetailMask) | detail << 2;
  }

  int32_t LastUnit(State state) const {
    const uint32_t detail = Detail(state);
    if (KindOf(state) <= kBetween) return static_cast<int32_t>(detail);
    if (KindOf(state) == kTail) return cells_[detail];
    return (state & kSeparated) != 0 ? separator_ : hot_arcs_[detail].unit;
  }

  State AfterWord(Kind kind, uint32_t place, uint32_t detail, int32_t unit) const {
    return Pack(kind, place, detail) | (unit == separator_ ? kSeparated : 0);
  }

  void PrefetchWords(uint32_t state) const {
    const compact::State& level = graph_.State(state);
    __builtin_prefetch(graph_.unchecked_arcs() + level.first_arc);
    __builtin_prefetch(graph_.unchecked_states() + level.backoff);
  }

  // Visits the separator's arc, if it may come, and says whether a word may.
  template <typename Budget, typename Visit>
  bool PassSeparator(State state, State target, int32_t last, Budget budget, Visit visit) const {
    if (separator_ == 0) return true;
    const bool separated = (state & kSeparated) != 0;
    if (units_.Cost(separator_) <= budget() && last != separator_ &&
        (needs_separator_ || !separated)) {
      visit(UnitToken(separator_), 0, 0.0F, (target | kSeparated) & ~kAfterBlank);
    }
    return separated || !needs_separator_;
  }

  template <typename Budget, typename Visit>
  void BeginWords(uint32_t state, int32_t last, Budget budget, Visit visit) {
    if (only_hotwords_) return;
    if (hot_arcs_ != nullptr)
      FollowHotArcs(state, hot_arcs_[0], last, word_penalty_, budget, visit);
    if (!unknown_.roles.empty()) BeginUnknownWord(state, last, budget, visit);
    for (float cost = word_penalty_; state != compact::kNoState;) {
      const compact::State& level = graph_.State(state);
      if (!(cost + level.least_cost + units_.least_cost() <= budget())) return;
      FollowArcs(graph_.Arcs(level.first_arc, level.arc_count), last, cost, level.least_cost,
                 budget, visit);
      cost += level.backoff_cost;
      state = level.backoff;
    }
  }

  template <typename Budget, typename Visit>
  [[gnu::noinline]] void BeginUnknownWord(uint32_t state, int32_t last, Budget budget,
                                          Visit visit) {
    word_arcs_.clear();
    graph_.FindNewWordArcs(state, word_arcs_);
    if (word_arcs_.empty()) return;
    const float backoff_cost = word_arcs_[0].cost - graph_.new_word_cost();
    SpellFreely(&UnknownWords::Role::begins, last, word_penalty_ + backoff_cost + unknown_.cost,
                budget, visit);
  }

  // Takes each unit that has the role. The word may go on after it, or end in state 0.
  template <typename Budget, typename Visit>
  [[gnu::noinline]] void SpellFreely(bool UnknownWords::Role::*role, int32_t last, float extra,
                                     Budget budget, Visit visit) {
    const float cost = extra + unknown_.unit_cost;
    units_.ForEachUnit(budget() - cost, [&](int32_t unit) {
      if (unit == last || !(unknown_.roles[unit].*role)) return true;
      visit(UnitToken(unit), 0, cost, Pack(kTree, kInUnknownWord, unit));
      if (unknown_.roles[unit].ends) {
        visit(UnitToken(unit), unknown_word_, cost, Pack(kBetween, 0, unit));
      }
      return true;
    });
  }

  // Each arc costs `extra` more than it says, and says at least `least`.
  template <typename Budget, typename Visit>
  void FollowArcs(std::span<const compact::Arc> arcs, int32_t last, float extra, float least,
                  Budget budget, Visit visit) {
    units_.ForEachArc(arcs, budget() - extra, least, [&](const compact::Arc& arc) {
      if (arc.unit == last) return;
      const float cost = extra + arc.cost;
      if (arc.is_leaf()) return EnterCell(arc.unit, arc.cell(), cost, arc.target, visit);
      __builtin_prefetch(graph_.unchecked_arcs() + arc.target);
      const auto number = static_cast<uint32_t>(&arc - graph_.unchecked_arcs());
      visit(UnitToken(arc.unit), 0, cost, Pack(kTree, number, arc.unit));
    });
  }

  template <typename Visit>
  void EnterCell(int32_t unit, uint32_t cell, float cost, uint32_t after, Visit visit) const {
    const int32_t next = cells_[cell + 1];
    __builtin_prefetch(graph_.unchecked_states() + after);
    visit(UnitToken(unit), std::max(-next, 0), cost,
          next < 0 ? AfterWord(kBetween, after, unit, unit) : Pack(kTail, after, cell));
  }

  // Out of line, to keep the search without hotwords small.
  template <typename Budget, typename Visit>
  [[gnu::noinline]] void FollowHotArcs(uint32_t state, const Hotwords::Arc& from, int32_t last,
                                       float extra, Budget budget, Visit visit) {
    const std::span<const Hotwords::Arc> arcs(hot_arcs_ + from.first_arc, from.arc_count);
    units_.ForEachArc(arcs, budget() - extra, from.least_cost, [&](const Hotwords::Arc& arc) {
      if (arc.unit == last) return;
      const float cost = extra + arc.cost;
      const auto number = static_cast<uint32_t>(&arc - hot_arcs_);
      if (arc.word == 0) return visit(UnitToken(arc.unit), 0, cost, Pack(kHot, state, number));
      word_arcs_.clear();
      if (arc.spelling != nullptr) {
        graph_.FindWordArcs(state, *arc.spelling, word_arcs_);
      } else {
        graph_.FindNewWordArcs(state, word_arcs_);
      }
      for (const CompactGraph::WordArc& way : word_arcs_) {
        visit(UnitToken(arc.unit), arc.word, cost + way.cost,
              arc.arc_count > 0 ? AfterWord(kHot, way.target, number, arc.unit)
                                : AfterWord(kBetween, way.target, arc.unit, arc.unit));
      }
    });
  }

  const CompactGraph& graph_;
  const int32_t* const cells_;
  const float word_penalty_;
  const int32_t separator_;
  const bool needs_separator_;
  const Hotwords::Arc* const hot_arcs_;
  const bool only_hotwords_;
  const UnknownWords& unknown_;
  const int32_t unknown_word_;

  LikelyUnits units_;
  std::vector<CompactGraph::WordArc> word_arcs_;
};

}  // namespace hearken
