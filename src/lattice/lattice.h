#pragma once
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

namespace hearken {

inline constexpr float kInfiniteCost = std::numeric_limits<float>::infinity();

// Two costs, as negated natural logarithms, and the tokens of the frames that they cover.
struct LatticeWeight {
  float graph = 0;
  float acoustic = 0;
  uint32_t first_token = 0;  // In Lattice::tokens.
  uint32_t token_count = 0;

  bool possible() const { return graph != kInfiniteCost && acoustic != kInfiniteCost; }
  double Cost(double acoustic_scale) const {
    return possible() ? graph + acoustic_scale * acoustic : kInfiniteCost;
  }
};

inline constexpr LatticeWeight kNotFinal{kInfiniteCost, kInfiniteCost};

struct LatticeArc {
  int32_t source = 0;
  int32_t target = 0;
  int32_t word = 0;  // 0 for none.
  LatticeWeight weight;
};

// A word acceptor whose paths carry one token for each frame. Both of Kaldi's lattice types fit:
// in its non-compact form, no weight has more than one token.
struct Lattice {
  int32_t start = 0;
  std::vector<LatticeWeight> finals;  // One for each state; none in an empty lattice.
  std::vector<LatticeArc> arcs;       // In order of source.
  std::vector<int32_t> tokens;

  int32_t state_count() const { return static_cast<int32_t>(finals.size()); }
  int32_t AddState() {
    finals.push_back(kNotFinal);
    return state_count() - 1;
  }

  std::span<const int32_t> Tokens(const LatticeWeight& weight) const {
    return {tokens.data() + weight.first_token, weight.token_count};
  }

  // Copies `frames`, which must lie outside `tokens`. Finite costs stay finite.
  LatticeWeight MakeWeight(double graph, double acoustic, std::span<const int32_t> frames);
};

// One hypothesis.
struct Path {
  std::vector<int32_t> words;
  std::vector<int32_t> tokens;  // One for each frame.
  double graph_cost = 0;
  double acoustic_cost = 0;
};

// State s has the arcs from offsets[s] up to offsets[s + 1].
std::vector<uint32_t> ArcOffsets(const Lattice& lattice);

// Restores the order of the arcs after they were added freely. Those of one state keep theirs.
void SortArcsBySource(Lattice& lattice);

// Whether every arc leads to a state with a higher number.
bool IsTopologicallySorted(const Lattice& lattice);

// Renumbers the states to make that so. False if a cycle prevents it. `tags`, if given, has a
// value for each state, which stays with that state.
[[nodiscard]] bool SortTopologically(Lattice& lattice, std::vector<int32_t>* tags = nullptr);

// Each weight's new costs, as a linear map of its old ones.
struct LatticeScale {
  double graph = 1;
  double acoustic = 1;
  double acoustic_to_graph = 0;
  double graph_to_acoustic = 0;
  double word_penalty = 0;  // Then added to the graph cost of each word.
};
void ScaleLattice(const LatticeScale& scale, Lattice& lattice);

// A choice's slack is what making it adds to the cost of the best way to the end. So a path's
// slacks sum to its distance from the best path, and each state that leads to the end has a
// choice with no slack at all, whatever the rounding.
struct Slacks {
  std::vector<double> arcs;
  std::vector<double> finals;
};

// Nothing if the lattice has no path. It must be topologically sorted.
std::optional<Slacks> ComputeSlacks(const Lattice& lattice, double acoustic_scale = 1);

// The path with the least sum of both costs, if there is any. The lattice must be topologically
// sorted.
std::optional<Path> BestPath(const Lattice& lattice);

}  // namespace hearken
