#include "search/beam-cutoff.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

namespace hearken {
namespace {

constexpr float kLargest = std::numeric_limits<float>::max();

// The cost with `rank` others before it. Any `width` gives the same answer; it is quick if that
// cost lies within `width` of the best.
float CostOfRank(std::span<const float> costs, int rank, float best, float width,
                 std::vector<float>& scratch) {
  constexpr int kBins = 256;
  const float scale = kBins / std::clamp(width, 1e-3F, 1e3F);
  const auto bin_of = [&](float cost) {
    return static_cast<int>(std::min((cost - best) * scale, float{kBins - 1}));
  };
  std::array<int, kBins> counts{};
  for (const float cost : costs) ++counts[bin_of(cost)];
  int bin = 0;
  for (; rank >= counts[bin]; ++bin) rank -= counts[bin];
  scratch.clear();
  for (const float cost : costs) {
    if (bin_of(cost) == bin) scratch.push_back(cost);
  }
  std::nth_element(scratch.begin(), scratch.begin() + rank, scratch.end());
  return scratch[rank];
}

}  // namespace

// In explicit vectors, since the compiler keeps an array of lanes in memory.
float LeastCost(std::span<const float> costs) {
  using Lanes [[gnu::vector_size(16)]] = float;
  constexpr size_t kLanes = sizeof(Lanes) / sizeof(float);
  Lanes least = Lanes{} + kLargest;
  for (; costs.size() >= kLanes; costs = costs.subspan(kLanes)) {
    Lanes next;
    std::memcpy(&next, costs.data(), sizeof next);
    least = next < least ? next : least;
  }
  float result = std::min(std::min(least[0], least[1]), std::min(least[2], least[3]));
  for (const float cost : costs) result = std::min(result, cost);
  return result;
}

Cutoff ChooseCutoff(const SearchOptions& options, std::span<const float> costs,
                    std::vector<float>& scratch) {
  const float best = LeastCost(costs);
  const float limit = best + options.beam;
  int within = 0;
  for (const float cost : costs) within += cost <= limit ? 1 : 0;
  const int wanted = std::min(std::max(within, options.min_active), options.max_active);
  if (wanted == within) return {best, limit, options.beam};
  if (wanted >= std::ssize(costs)) return {best, kLargest, kLargest};
  const float width = wanted < within ? options.beam : 4 * options.beam;
  const float last = CostOfRank(costs, wanted - 1, best, width, scratch);
  return {best, last, last - best + options.beam_delta};
}

}  // namespace hearken
