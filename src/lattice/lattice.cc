#include "lattice/lattice.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"

namespace hearken {
namespace {

// Scores near -1.7e38 are legal, and a few of them together exceed a float. So can a graph's
// costs, whose sum may arrive here as -inf, which no lattice may hold.
float Saturate(double cost) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  return cost == kInfiniteCost ? kInfiniteCost
                               : static_cast<float>(std::clamp(cost, -kLargest, kLargest));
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
bool SortTopologically(Lattice& lattice, std::vector<int32_t>* tags) {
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
  if (tags != nullptr) {
    for (int32_t& state : order) state = (*tags)[state];
    *tags = std::move(order);
  }
  return true;
}

void ScaleLattice(const LatticeScale& scale, Lattice& lattice) {
  const auto apply = [&](LatticeWeight& weight, double penalty) {
    if (!weight.possible()) return;
    const double graph = weight.graph;
    const double acoustic = weight.acoustic;
    weight.graph = Saturate(scale.graph * graph + scale.acoustic_to_graph * acoustic + penalty);
    weight.acoustic = Saturate(scale.acoustic * acoustic + scale.graph_to_acoustic * graph);
  };
  for (LatticeArc& arc : lattice.arcs) apply(arc.weight, arc.word != 0 ? scale.word_penalty : 0);
  for (LatticeWeight& weight : lattice.finals) apply(weight, 0);
}

std::optional<Slacks> ComputeSlacks(const Lattice& lattice, double acoustic_scale) {
  Slacks slacks{std::vector<double>(lattice.arcs.size()), {}};
  slacks.finals.reserve(lattice.finals.size());
  for (const LatticeWeight& weight : lattice.finals) {
    slacks.finals.push_back(weight.Cost(acoustic_scale));
  }
  std::vector<double> to_end = slacks.finals;
  for (size_t i = lattice.arcs.size(); i-- > 0;) {
    const LatticeArc& arc = lattice.arcs[i];
    HEARKEN_CHECK(arc.source < arc.target);
    slacks.arcs[i] = arc.weight.Cost(acoustic_scale) + to_end[arc.target];
    to_end[arc.source] = std::min(to_end[arc.source], slacks.arcs[i]);
  }
  if (to_end.empty() || to_end[lattice.start] == kInfiniteCost) return std::nullopt;

  const auto subtract_best = [&](double& cost, size_t state) {
    if (cost != kInfiniteCost) cost -= to_end[state];
  };
  for (size_t i = 0; i < slacks.arcs.size(); ++i) {
    subtract_best(slacks.arcs[i], lattice.arcs[i].source);
  }
  for (size_t state = 0; state < to_end.size(); ++state) subtract_best(slacks.finals[state], state);
  return slacks;
}

std::optional<Path> BestPath(const Lattice& lattice) {
  const std::optional<Slacks> slacks = ComputeSlacks(lattice);
  if (!slacks) return std::nullopt;
  // One scan meets the arcs of all the path's states in order.
  Path path;
  int32_t state = lattice.start;
  for (size_t i = 0; i < lattice.arcs.size(); ++i) {
    const LatticeArc& arc = lattice.arcs[i];
    if (arc.source != state || slacks->arcs[i] > 0) continue;
    if (arc.word != 0) path.words.push_back(arc.word);
    Append(lattice, arc.weight, path);
    state = arc.target;
  }
  Append(lattice, lattice.finals[state], path);
  return path;
}

}  // namespace hearken
