#include "search/search-options.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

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

void Require(bool condition, std::string_view name, double value, std::string_view rule) {
  if (!condition) throw UsageError("--{} is {:g} but must be {}", name, value, rule);
}

}  // namespace

SearchOptions SearchOptions::ForLattices() {
  SearchOptions options;
  options.keep_lattice = true;
  options.min_active = 200;
  return options;
}

void SearchOptions::Register(Options& options) {
  options.Add(
      "acoustic-scale", &acoustic_scale,
      "Scale of the acoustic log-likelihoods against the graph's costs; about 1 suits CTC models.");
  options.Add("beam", &beam,
              "Drop paths that cost this much more than the best; a wider beam is slower and more "
              "accurate.");
  options.Add("max-active", &max_active,
              "Narrow the beam to keep at most this many states on a frame.");
  options.Add("min-active", &min_active,
              "Widen the beam to keep at least this many states on a frame.");
  options.Add(
      "beam-delta", &beam_delta,
      "Added to the next frame's beam when --max-active or --min-active has changed the beam.");
  options.Add("hash-ratio", &hash_ratio,
              "Has no effect; accepted for Eesen's and Kaldi's scripts.");
  if (!keep_lattice) return;
  options.Add("lattice-beam", &lattice_beam,
              "Keep in the lattice the paths that cost at most this much more than the best.");
  options.Add(
      "prune-interval", &prune_interval,
      "The fewest frames between two prunings of the lattice; it changes only memory and time.");
}

void SearchOptions::Check() const {
  Require(acoustic_scale >= 0 && std::isfinite(acoustic_scale), "acoustic-scale", acoustic_scale,
          "finite and at least 0");
  Require(beam > 0, "beam", beam, "above 0");
  Require(max_active > 0, "max-active", max_active, "above 0");
  Require(min_active >= 0, "min-active", min_active, "at least 0");
  Require(beam_delta >= 0, "beam-delta", beam_delta, "at least 0");
  Require(lattice_beam >= 0, "lattice-beam", lattice_beam, "at least 0");
  Require(prune_interval > 0, "prune-interval", prune_interval, "above 0");
}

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
