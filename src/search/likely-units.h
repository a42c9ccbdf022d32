#pragma once
#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "lattice/lattice.h"
#include "search/beam-cutoff.h"

namespace hearken {

// One frame's costs of the units, which run from 1. Of thousands of word pieces few are likely at
// a time, so it finds a large node's likely arcs by looking those few up.
class LikelyUnits {
 public:
  // The first cost is the blank's. They must stay in place until the next call.
  void BeginFrame(std::span<const float> costs) {
    costs_ = costs;
    group_costs_.clear();
    for (size_t unit = 1; unit < costs.size(); unit += kGroupSize) {
      group_costs_.push_back(LeastCost(Group(unit)));
    }
    least_cost_ = group_costs_.size() == 1 ? group_costs_[0] : LeastCost(group_costs_);
    listed_limit_ = -kInfiniteCost;
    crowded_limit_ = kInfiniteCost;
  }

  float blank_cost() const { return costs_[0]; }
  float Cost(int32_t unit) const { return costs_[unit]; }
  float least_cost() const { return least_cost_; }

  // Takes the units that cost at most `limit`, until `take` returns false.
  template <typename Take>
  bool ForEachUnit(float limit, Take take) const {
    for (size_t group = 0; group < group_costs_.size(); ++group) {
      if (group_costs_[group] > limit) continue;
      const size_t first = 1 + group * kGroupSize;
      for (auto unit = static_cast<int32_t>(first); const float cost : Group(first)) {
        if (cost <= limit && !take(unit)) return false;
        ++unit;
      }
    }
    return true;
  }

  // Takes the arcs that, with their units, cost at most `budget`. They are in order of unit, and
  // none costs under `least`.
  template <typename Arc, typename Take>
  void ForEachArc(std::span<const Arc> arcs, float budget, float least, Take take) {
    const float* const costs = costs_.data();
    const auto consider = [&](const Arc& arc) {
      if (arc.cost + costs[arc.unit] <= budget) [[unlikely]] {
        take(arc);
      }
    };
    const float limit = budget - least;
    if (arcs.size() <= kSmallNode || !ListsAtMost(arcs.size() / kArcsPerLookUp, limit)) {
      for (const Arc& arc : arcs) consider(arc);
      return;
    }
    for (const int32_t unit : list_) {
      if (costs[unit] > limit) break;
      size_t at = 0;
      for (size_t count = arcs.size(); count > 1; count -= count / 2) {
        at += arcs[at + count / 2 - 1].unit < unit ? count / 2 : 0;
      }
      for (; at < arcs.size() && arcs[at].unit == unit; ++at) consider(arcs[at]);
    }
  }

 private:
  static constexpr size_t kGroupSize = 64;
  static constexpr size_t kSmallNode = 64;
  static constexpr size_t kArcsPerLookUp = 16;  // Scanning them takes as long as one search.
  static constexpr size_t kLongestList = 64;

  std::span<const float> Group(size_t first) const {
    return costs_.subspan(first, std::min(kGroupSize, costs_.size() - first));
  }

  // Whether the list has all the units within `limit`, and they are no more than `count`.
  [[gnu::noinline]] bool ListsAtMost(size_t count, float limit) {
    if (limit > listed_limit_) {
      constexpr float kMargin = 1;  // So that a frame needs few lists.
      if (limit + kMargin >= crowded_limit_) return false;
      fresh_.clear();
      const auto add = [&](int32_t unit) {
        fresh_.push_back(unit);
        return fresh_.size() <= kLongestList;
      };
      if (!ForEachUnit(limit + kMargin, add)) {
        crowded_limit_ = limit;
        return false;
      }
      std::ranges::sort(fresh_, {}, [&](int32_t unit) { return costs_[unit]; });
      list_.swap(fresh_);
      listed_limit_ = limit + kMargin;
    }
    return list_.size() <= count || costs_[list_[count]] > limit;
  }

  std::span<const float> costs_;
  std::vector<float> group_costs_;  // The least in each group of units.
  float least_cost_ = 0;
  std::vector<int32_t> list_;  // The units within listed_limit_, cheapest first.
  float listed_limit_ = 0;
  float crowded_limit_ = 0;  // From here on, no list is worth making.
  std::vector<int32_t> fresh_;
};

}  // namespace hearken
