#include "base/load-balance.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <utility>

namespace hearken {
namespace {

// Makes the one exchange of items, if there is any, that most narrows the gap between two shares.
void EvenOut(std::span<const int64_t> weights, Share& light, Share& heavy) {
  const int64_t gap = heavy.load - light.load;
  int64_t least_gap = gap;
  std::pair<size_t*, size_t*> best;
  for (size_t& from_heavy : heavy.items) {
    for (size_t& from_light : light.items) {
      const int64_t left = std::abs(gap - 2 * (weights[from_heavy] - weights[from_light]));
      if (left >= least_gap) continue;
      least_gap = left;
      best = {&from_heavy, &from_light};
    }
  }
  if (best.first == nullptr) return;
  const int64_t moved = weights[*best.first] - weights[*best.second];
  heavy.load -= moved;
  light.load += moved;
  std::swap(*best.first, *best.second);
}

}  // namespace

std::vector<Share> BalanceLoad(std::span<const int64_t> weights, int count) {
  std::vector<size_t> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t item) { return weights[item]; });
  // The heaviest first, each to the share that has least (Graham, 1969).
  std::vector<Share> shares(count);
  for (const size_t item : order) {
    Share& lightest = *std::ranges::min_element(shares, {}, &Share::load);
    lightest.items.push_back(item);
    lightest.load += weights[item];
  }
  for (int round = 1; round < count; ++round) {
    const auto [light, heavy] = std::ranges::minmax_element(shares, {}, &Share::load);
    EvenOut(weights, *light, *heavy);
  }
  for (Share& share : shares) std::ranges::sort(share.items);
  return shares;
}

}  // namespace hearken
