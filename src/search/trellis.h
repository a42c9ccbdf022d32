#pragma once
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "lattice/lattice.h"

namespace hearken {

// The record of a search: a node for each graph state reached at each frame, with the links that
// lead to it. It knows nothing of the graph, so every kind of search shares it.
//
// Links hang from their target, so pruning and reading out visit only what survives.
class Trellis {
 public:
  static constexpr int32_t kNone = -1;

  struct Link {
    float cost;      // Of the best path that ends with this link; comparable within one frame.
    int32_t source;  // kNone for the start of the utterance.
    int32_t token;   // 0 if the link takes no frame.
    int32_t word;
    float graph_cost;
    float acoustic_cost;  // Unscaled.
  };

  // A node where paths may end.
  struct Exit {
    int32_t node;
    float graph_cost;
  };

  // With `keep_alternatives`, it holds all paths within `lattice_beam` of the best; otherwise,
  // only the best path to each node.
  Trellis(bool keep_alternatives, float lattice_beam)
      : beam_(keep_alternatives ? std::min(lattice_beam, std::numeric_limits<float>::max()) : -1) {}

  void Clear();

  int32_t size() const { return static_cast<int32_t>(nodes_.size()); }
  float Cost(int32_t node) const { return nodes_[node].link.cost; }

  // Whether enough has been added since the last Prune to repay another.
  bool WorthPruning() const { return nodes_.size() + alternatives_.size() > prune_size_; }

  void AddNode(const Link& link) { nodes_.push_back({link, kNone}); }

  // Offers another way to `node`, and says whether it is the best so far.
  bool AddLink(int32_t node, const Link& link) {
    Entry& head = nodes_[node];
    const bool better = link.cost < head.link.cost;
    if (std::abs(link.cost - head.link.cost) <= beam_) {
      alternatives_.push_back({better ? head.link : link, head.next});
      head.next = static_cast<int32_t>(alternatives_.size()) - 1;
    }
    if (better) head.link = link;
    return better;
  }

  // Throws if the best links that lead to `node` without a frame go round in a circle.
  void CheckForNegativeCycle(int32_t node) const;

  // Drops what is too costly a way to each of the last `open_count` nodes. These stay the last.
  void Prune(int32_t open_count);

  // Whether the last Prune kept the node that had this number.
  bool Survived(int32_t node) const { return slack_[node] != kInfiniteCost; }

  // There must be an exit.
  Path BestPath(std::span<const Exit> exits) const;

  // A state for each node and an arc for each link of the paths within the lattice beam,
  // topologically sorted. There must be an exit. `nodes` gets the node of each state.
  Lattice ToLattice(std::span<const Exit> exits, std::vector<int32_t>& nodes);

 private:
  // A node is the head of a list: its best link, then its alternatives.
  struct Entry {
    Link link;
    int32_t next;  // In alternatives_.
  };

  const Exit& BestExit(std::span<const Exit> exits) const;
  void SpreadSlack();
  int32_t NumberSurvivors();
  template <typename Visit>
  void ForEachSurvivingLink(int32_t node, Visit visit) const;

  float beam_;  // Finite; negative without alternatives.
  size_t prune_size_ = 0;
  std::vector<Entry> nodes_;  // In order of frame.
  std::vector<Entry> alternatives_;

  // Scratch. A node's slack is how much more than the best path the best one through it costs.
  std::vector<float> slack_;
  std::vector<int32_t> numbers_;
  std::vector<Entry> kept_alternatives_;
};

}  // namespace hearken
