#include "search/trellis.h"

#include <algorithm>

#include "base/error.h"

namespace hearken {
namespace {

// Pruning waits until the trellis has this many links (7 MB) beyond a multiple of what survived
// the last time, which keeps its cost for each link constant however long the utterance is.
constexpr size_t kSpareLinks = 1 << 18;
constexpr size_t kGrowthBetweenPrunings = 4;
constexpr size_t kMostLinks = 1 << 28;

Error NegativeCycle() {
  return Error(
      "the graph has a cycle of arcs that take no frame and cost less than nothing; "
      "check the language model's back-off weights, and build the graph again");
}

}  // namespace

void Trellis::Clear() {
  nodes_.clear();
  alternatives_.clear();
  prune_size_ = kSpareLinks;
}

void Trellis::CheckForNegativeCycle(int32_t node) const {
  for (int32_t steps = 0; node != kNone && nodes_[node].link.token == 0; ++steps) {
    if (steps > size()) throw NegativeCycle();
    node = nodes_[node].link.source;
  }
}

// Calls visit(link, slack of the best path through it), for the best link first.
template <typename Visit>
void Trellis::ForEachSurvivingLink(int32_t node, Visit visit) const {
  const Entry& head = nodes_[node];
  const float node_slack = slack_[node];
  if (head.link.source != kNone) visit(head.link, node_slack);
  for (int32_t i = head.next; i != kNone; i = alternatives_[i].next) {
    const Link& link = alternatives_[i].link;
    const float slack = node_slack + (link.cost - head.link.cost);
    if (slack <= beam_ && link.source != kNone) visit(link, slack);
  }
}

// Carries slack_ back from the nodes where it was set; those beyond the beam stay infinite. Only
// a link that takes no frame can come from a later node, which is then visited again.
void Trellis::SpreadSlack() {
  std::vector<int32_t> again;
  for (int32_t position = size() - 1; position >= 0; --position) {
    if (slack_[position] == kInfiniteCost) continue;
    const auto spread = [&](const Link& link, float slack) {
      if (link.source < position) {
        slack_[link.source] = std::min(slack_[link.source], slack);
      } else if (slack < slack_[link.source]) {
        slack_[link.source] = slack;
        again.push_back(link.source);
      }
    };
    ForEachSurvivingLink(position, spread);
    for (size_t i = 0; i < again.size(); ++i) ForEachSurvivingLink(again[i], spread);
    again.clear();
  }
}

int32_t Trellis::NumberSurvivors() {
  numbers_.resize(nodes_.size());
  int32_t count = 0;
  for (int32_t node = 0; node < size(); ++node) {
    numbers_[node] = count;
    count += slack_[node] != kInfiniteCost ? 1 : 0;
  }
  return count;
}

void Trellis::Prune(int32_t open_count) {
  slack_.assign(nodes_.size() - open_count, kInfiniteCost);
  slack_.resize(nodes_.size(), 0);
  SpreadSlack();
  const int32_t count = NumberSurvivors();
  kept_alternatives_.clear();
  for (int32_t node = 0; node < size(); ++node) {
    if (slack_[node] == kInfiniteCost) continue;
    Entry head{nodes_[node].link, kNone};
    if (head.link.source != kNone) head.link.source = numbers_[head.link.source];
    ForEachSurvivingLink(node, [&](const Link& link, float) {
      if (&link == &nodes_[node].link) return;
      kept_alternatives_.push_back({link, head.next});
      kept_alternatives_.back().link.source = numbers_[link.source];
      head.next = static_cast<int32_t>(kept_alternatives_.size()) - 1;
    });
    nodes_[numbers_[node]] = head;
  }
  nodes_.resize(count);
  alternatives_.assign(kept_alternatives_.begin(), kept_alternatives_.end());
  const size_t links = nodes_.size() + alternatives_.size();
  if (links > kMostLinks) {
    throw Error("the search holds too many paths; narrow the beams, or split the recording");
  }
  prune_size_ = kGrowthBetweenPrunings * links + kSpareLinks;
}

const Trellis::Exit& Trellis::BestExit(std::span<const Exit> exits) const {
  HEARKEN_CHECK(!exits.empty());
  return *std::min_element(exits.begin(), exits.end(), [&](const Exit& a, const Exit& b) {
    return double{Cost(a.node)} + a.graph_cost < double{Cost(b.node)} + b.graph_cost;
  });
}

Path Trellis::BestPath(std::span<const Exit> exits) const {
  const Exit& exit = BestExit(exits);
  Path path;
  path.graph_cost = exit.graph_cost;
  int32_t steps = 0;
  for (int32_t node = exit.node; node != kNone; node = nodes_[node].link.source) {
    if (++steps > size()) throw NegativeCycle();
    const Link& link = nodes_[node].link;
    if (link.word != 0) path.words.push_back(link.word);
    if (link.token != 0) path.tokens.push_back(link.token);
    path.graph_cost += link.graph_cost;
    path.acoustic_cost += link.acoustic_cost;
  }
  std::reverse(path.words.begin(), path.words.end());
  std::reverse(path.tokens.begin(), path.tokens.end());
  return path;
}

Lattice Trellis::ToLattice(std::span<const Exit> exits, std::vector<int32_t>& nodes) {
  const Exit& best = BestExit(exits);
  const auto slack_of = [&](const Exit& exit) {
    return (double{Cost(exit.node)} + exit.graph_cost) -
           (double{Cost(best.node)} + best.graph_cost);
  };
  const auto survives = [&](const Exit& exit) { return &exit == &best || slack_of(exit) <= beam_; };
  slack_.assign(nodes_.size(), kInfiniteCost);
  for (const Exit& exit : exits) {
    if (survives(exit)) slack_[exit.node] = static_cast<float>(slack_of(exit));
  }
  SpreadSlack();

  Lattice lattice;
  lattice.finals.assign(NumberSurvivors(), kNotFinal);
  for (const Exit& exit : exits) {
    if (survives(exit)) lattice.finals[numbers_[exit.node]] = {exit.graph_cost, 0};
  }
  nodes.clear();
  for (int32_t node = 0; node < size(); ++node) {
    if (slack_[node] == kInfiniteCost) continue;
    nodes.push_back(node);
    const size_t first = lattice.arcs.size();
    ForEachSurvivingLink(node, [&](const Link& link, float) {
      const int32_t source = numbers_[link.source];
      // A node whose cost fell after its epsilon arcs were followed has followed them twice.
      const auto same = [&](const LatticeArc& arc) {
        return arc.source == source && arc.word == link.word && arc.weight.graph == link.graph_cost;
      };
      if (link.token == 0 && std::any_of(lattice.arcs.begin() + first, lattice.arcs.end(), same)) {
        return;
      }
      const std::span<const int32_t> tokens(&link.token, link.token != 0 ? 1 : 0);
      lattice.arcs.push_back({source, numbers_[node], link.word,
                              lattice.MakeWeight(link.graph_cost, link.acoustic_cost, tokens)});
    });
  }
  SortArcsBySource(lattice);
  if (!SortTopologically(lattice, &nodes)) {
    throw Error(
        "the graph has a cycle of arcs that take no frame, which no lattice can hold; "
        "remove it with fstrmepsilon");
  }
  return lattice;
}

}  // namespace hearken
