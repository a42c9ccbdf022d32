#include "decoder/lattice.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"

namespace hearken {
namespace {

// Scores near -1.7e38 are legal, and a few of them together exceed a float.
float Saturate(double cost) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  return static_cast<float>(std::isinf(cost) ? cost : std::clamp(cost, -kLargest, kLargest));
}

void Append(const Lattice& lattice, const LatticeWeight& weight, Path& path) {
  const std::span<const int32_t> tokens = lattice.Tokens(weight);
  path.tokens.insert(path.tokens.end(), tokens.begin(), tokens.end());
  path.graph_cost += weight.graph;
  path.acoustic_cost += weight.acoustic;
}

}  // namespace

LatticeWeight Lattice::MakeWeight(double graph, double acoustic, std::span<const int32_t> frames) {
  const size_t first = tokens.size();
  if (first + frames.size() > std::numeric_limits<uint32_t>::max()) {
    throw Error("the lattice is too large; use a narrower --lattice-beam");
  }
  tokens.insert(tokens.end(), frames.begin(), frames.end());
  return {Saturate(graph), Saturate(acoustic), static_cast<uint32_t>(first),
          static_cast<uint32_t>(frames.size())};
}

std::vector<uint32_t> ArcOffsets(const Lattice& lattice) {
  std::vector<uint32_t> offsets(lattice.finals.size() + 1);
  for (const LatticeArc& arc : lattice.arcs) ++offsets[arc.source + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets;
}

void SortArcsBySource(Lattice& lattice) {
  std::vector<uint32_t> next = ArcOffsets(lattice);
  std::vector<LatticeArc> sorted(lattice.arcs.size());
  for (const LatticeArc& arc : lattice.arcs) sorted[next[arc.source]++] = arc;
  lattice.arcs = std::move(sorted);
}

bool IsTopologicallySorted(const Lattice& lattice) {
  return std::all_of(lattice.arcs.begin(), lattice.arcs.end(),
                     [](const LatticeArc& arc) { return arc.source < arc.target; });
}

// Kahn's algorithm (1962).
bool SortTopologically(Lattice& lattice) {
  if (IsTopologicallySorted(lattice)) return true;
  const int32_t count = lattice.state_count();
  const std::vector<uint32_t> offsets = ArcOffsets(lattice);
  std::vector<int32_t> waiting(count);
  for (const LatticeArc& arc : lattice.arcs) ++waiting[arc.target];
  std::vector<int32_t> order;
  order.reserve(count);
  for (int32_t state = 0; state < count; ++state) {
    if (waiting[state] == 0) order.push_back(state);
  }
  for (size_t done = 0; done < order.size(); ++done) {
    for (uint32_t i = offsets[order[done]]; i < offsets[order[done] + 1]; ++i) {
      const int32_t target = lattice.arcs[i].target;
      if (--waiting[target] == 0) order.push_back(target);
    }
  }
  if (std::ssize(order) < count) return false;

  std::vector<int32_t> number(count);
  std::vector<LatticeWeight> finals(count);
  for (int32_t i = 0; i < count; ++i) {
    number[order[i]] = i;
    finals[i] = lattice.finals[order[i]];
  }
  for (LatticeArc& arc : lattice.arcs) {
    arc.source = number[arc.source];
    arc.target = number[arc.target];
  }
  lattice.start = number[lattice.start];
  lattice.finals = std::move(finals);
  SortArcsBySource(lattice);
  return true;
}

void ScaleLattice(const LatticeScale& scale, Lattice& lattice) {
  const auto apply = [&](LatticeWeight& weight) {
    if (!weight.possible()) return;
    const double graph = weight.graph;
    const double acoustic = weight.acoustic;
    weight.graph = Saturate(scale.graph * graph + scale.acoustic_to_graph * acoustic);
    weight.acoustic = Saturate(scale.acoustic * acoustic + scale.graph_to_acoustic * graph);
  };
  for (LatticeArc& arc : lattice.arcs) apply(arc.weight);
  for (LatticeWeight& weight : lattice.finals) apply(weight);
}

void AddWordPenalty(double penalty, Lattice& lattice) {
  for (LatticeArc& arc : lattice.arcs) {
    if (arc.word != 0) arc.weight.graph = Saturate(arc.weight.graph + penalty);
  }
}

std::vector<double> CostsToEnd(const Lattice& lattice, double acoustic_scale) {
  std::vector<double> costs;
  costs.reserve(lattice.finals.size());
  for (const LatticeWeight& weight : lattice.finals) costs.push_back(weight.Cost(acoustic_scale));
  for (auto arc = lattice.arcs.rbegin(); arc != lattice.arcs.rend(); ++arc) {
    HEARKEN_CHECK(arc->source < arc->target);
    costs[arc->source] =
        std::min(costs[arc->source], arc->weight.Cost(acoustic_scale) + costs[arc->target]);
  }
  return costs;
}

std::optional<Path> BestPath(const Lattice& lattice) {
  const std::vector<double> to_end = CostsToEnd(lattice, 1);
  if (to_end.empty() || to_end[lattice.start] == kInfiniteCost) return std::nullopt;
  // A best path leaves each state by a choice whose cost is that state's, and one scan meets the
  // arcs of all its states in order.
  Path path;
  int32_t state = lattice.start;
  for (const LatticeArc& arc : lattice.arcs) {
    if (arc.source != state || arc.weight.Cost(1) + to_end[arc.target] > to_end[state]) continue;
    if (arc.word != 0) path.words.push_back(arc.word);
    Append(lattice, arc.weight, path);
    state = arc.target;
  }
  Append(lattice, lattice.finals[state], path);
  return path;
}

}  // namespace hearken
