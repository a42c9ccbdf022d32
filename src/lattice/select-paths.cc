#include "lattice/select-paths.h"

#include <algorithm>
#include <queue>
#include <tuple>

namespace hearken {
namespace {

constexpr int64_t kNone = -1;

std::optional<Slacks> ScaledSlacks(const Lattice& lattice, const LatticeScale& scale) {
  Lattice scaled{lattice.start, lattice.finals, lattice.arcs, {}};
  ScaleLattice(scale, scaled);
  return ComputeSlacks(scaled);
}

LatticeWeight CopyWeight(const Lattice& from, const LatticeWeight& weight, Lattice& to) {
  return to.MakeWeight(weight.graph, weight.acoustic, from.Tokens(weight));
}

Lattice ExtractPath(const Lattice& lattice, std::span<const int64_t> arcs) {
  Lattice path;
  int32_t last = lattice.start;
  for (const int64_t i : arcs) {
    const LatticeArc& arc = lattice.arcs[i];
    const int32_t source = path.AddState();
    path.arcs.push_back({source, source + 1, arc.word, CopyWeight(lattice, arc.weight, path)});
    last = arc.target;
  }
  path.finals.push_back(CopyWeight(lattice, lattice.finals[last], path));
  return path;
}

// The ways from a state to the end.
class Choices {
 public:
  Choices(const Lattice& lattice, Slacks slacks)
      : offsets_(ArcOffsets(lattice)), slacks_(std::move(slacks)) {}

  // Calls visit(arc, slack) for each, with kNone for ending here.
  template <typename Visit>
  void ForEach(int32_t state, Visit visit) const {
    for (int64_t arc = offsets_[state]; arc < offsets_[state + 1]; ++arc) {
      if (slacks_.arcs[arc] != kInfiniteCost) visit(arc, slacks_.arcs[arc]);
    }
    if (slacks_.finals[state] != kInfiniteCost) visit(kNone, slacks_.finals[state]);
  }

 private:
  std::vector<uint32_t> offsets_;
  Slacks slacks_;
};

// Each path but the best follows an earlier one for a while, makes another choice, and then goes
// the best way to the end (Lawler, 1972).
struct Detour {
  double slack;
  size_t path;
  size_t shared_arcs;
  int64_t arc;

  bool operator>(const Detour& other) const {
    return std::tie(slack, path, shared_arcs, arc) >
           std::tie(other.slack, other.path, other.shared_arcs, other.arc);
  }
};

}  // namespace

std::vector<Lattice> BestPaths(const Lattice& lattice, const LatticeScale& scale, int count) {
  std::optional<Slacks> slacks = ScaledSlacks(lattice, scale);
  if (!slacks || count < 1) return {};
  const Choices choices(lattice, std::move(*slacks));
  std::vector<std::vector<int64_t>> found(1);
  std::priority_queue<Detour, std::vector<Detour>, std::greater<>> detours;
  const auto finish_last_path = [&](double path_slack) {
    for (std::vector<int64_t>& arcs = found.back();;) {
      std::optional<int64_t> best;
      const int32_t state = arcs.empty() ? lattice.start : lattice.arcs[arcs.back()].target;
      choices.ForEach(state, [&](int64_t arc, double slack) {
        if (slack == 0 && !best) {
          best = arc;
        } else {
          detours.push({path_slack + slack, found.size() - 1, arcs.size(), arc});
        }
      });
      if (best.value_or(kNone) == kNone) return;
      arcs.push_back(best.value_or(kNone));
    }
  };

  finish_last_path(0);
  while (std::ssize(found) < count && !detours.empty()) {
    const Detour detour = detours.top();
    detours.pop();
    const auto shared = found[detour.path].begin();
    found.push_back(std::vector<int64_t>(shared, shared + detour.shared_arcs));
    if (detour.arc == kNone) continue;
    found.back().push_back(detour.arc);
    finish_last_path(detour.slack);
  }
  std::vector<Lattice> paths;
  paths.reserve(found.size());
  for (const std::vector<int64_t>& arcs : found) paths.push_back(ExtractPath(lattice, arcs));
  return paths;
}

Lattice PruneLattice(const Lattice& lattice, const LatticeScale& scale, double beam) {
  const std::optional<Slacks> slacks = ScaledSlacks(lattice, scale);
  if (!slacks) return {};
  beam = std::min(beam, std::numeric_limits<double>::max());
  // The slack of the best path through each state.
  std::vector<double> spent(lattice.finals.size(), kInfiniteCost);
  spent[lattice.start] = 0;
  for (size_t i = 0; i < lattice.arcs.size(); ++i) {
    const LatticeArc& arc = lattice.arcs[i];
    spent[arc.target] = std::min(spent[arc.target], spent[arc.source] + slacks->arcs[i]);
  }

  Lattice pruned;
  std::vector<int32_t> numbers(lattice.finals.size());
  for (int32_t state = 0; state < lattice.state_count(); ++state) {
    if (spent[state] > beam) continue;
    numbers[state] = pruned.AddState();
    if (spent[state] + slacks->finals[state] > beam) continue;
    pruned.finals.back() = CopyWeight(lattice, lattice.finals[state], pruned);
  }
  for (size_t i = 0; i < lattice.arcs.size(); ++i) {
    const auto& [source, target, word, weight] = lattice.arcs[i];
    if (spent[source] + slacks->arcs[i] > beam) continue;
    pruned.arcs.push_back(
        {numbers[source], numbers[target], word, CopyWeight(lattice, weight, pruned)});
  }
  return pruned;
}

std::vector<Lattice> RandomPaths(const Lattice& lattice, int count, Random& random) {
  std::optional<Slacks> slacks = ComputeSlacks(lattice);
  if (!slacks) return {};
  const Choices choices(lattice, std::move(*slacks));
  std::vector<Lattice> paths;
  while (std::ssize(paths) < count) {
    std::vector<int64_t> arcs;
    for (int32_t state = lattice.start;; state = lattice.arcs[arcs.back()].target) {
      std::vector<int64_t> ways;
      choices.ForEach(state, [&](int64_t arc, double) { ways.push_back(arc); });
      const int64_t chosen = ways[random.Below(static_cast<int>(ways.size()))];
      if (chosen == kNone) break;
      arcs.push_back(chosen);
    }
    paths.push_back(ExtractPath(lattice, arcs));
    ScaleLattice({.graph = 0, .acoustic = 0}, paths.back());
  }
  return paths;
}

}  // namespace hearken
