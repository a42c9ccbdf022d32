#include "graph/fst/transducer.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>
#include <utility>

#include "base/error.h"

namespace hearken {
namespace {

void CheckSize(size_t size, size_t limit, std::string_view what) {
  if (size > limit) {
    throw Error("the graph has more than the {} {} that an FST can hold; use a smaller model",
                limit, what);
  }
}

// Marks the states that can be reached from those in `stack`.
std::vector<bool> Reach(const Transducer& fst, std::vector<int32_t> stack) {
  std::vector<bool> reached(fst.num_states());
  for (const int32_t state : stack) reached[state] = true;
  while (!stack.empty()) {
    const int32_t state = stack.back();
    stack.pop_back();
    for (const Transducer::Arc& arc : fst.arcs(state)) {
      if (!reached[arc.next]) stack.push_back(arc.next);
      reached[arc.next] = true;
    }
  }
  return reached;
}

Transducer ReverseArcs(const Transducer& fst) {
  std::vector<size_t> offsets(fst.num_states() + 1);
  for (int32_t state = 0; state < fst.num_states(); ++state) {
    for (const Transducer::Arc& arc : fst.arcs(state)) ++offsets[arc.next];
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<Transducer::Arc> arcs(fst.num_arcs());
  for (int32_t state = 0; state < fst.num_states(); ++state) {
    for (const Transducer::Arc& arc : fst.arcs(state)) {
      arcs[--offsets[arc.next]] = {arc.input, arc.output, arc.cost, state};
    }
  }
  Transducer reversed;
  reversed.ReserveArcs(arcs.size());
  for (int32_t state = 0; state < fst.num_states(); ++state) {
    reversed.AddState({arcs.data() + offsets[state], arcs.data() + offsets[state + 1]});
  }
  return reversed;
}

}  // namespace

int32_t Transducer::AddStates(size_t count) {
  CheckSize(states_.size() + count, std::numeric_limits<int32_t>::max(), "states");
  const int32_t first = num_states();
  states_.resize(states_.size() + count);
  return first;
}

int32_t Transducer::AddState(std::span<const Arc> arcs, float final_cost) {
  const int32_t state = AddStates(1);
  SetArcs(state, arcs);
  SetFinalCost(state, final_cost);
  return state;
}

void Transducer::SetArcs(int32_t state, std::span<const Arc> arcs) {
  HEARKEN_CHECK(states_[state].num_arcs == 0);
  CheckSize(arcs_.size() + arcs.size(), std::numeric_limits<uint32_t>::max(), "arcs");
  states_[state].first_arc = arcs_.size();
  states_[state].num_arcs = arcs.size();
  arcs_.insert(arcs_.end(), arcs.begin(), arcs.end());
}

void Transducer::SortArcs(int32_t Arc::*label) {
  for (const State& state : states_) {
    const std::span<Arc> arcs(arcs_.data() + state.first_arc, state.num_arcs);
    if (!std::ranges::is_sorted(arcs, {}, label)) std::ranges::stable_sort(arcs, {}, label);
  }
}

std::vector<int32_t> Transducer::Labels(int32_t Arc::*label) const {
  std::unordered_set<int32_t> found;
  for (const Arc& arc : arcs_) {
    if (arc.*label != 0) found.insert(arc.*label);
  }
  std::vector<int32_t> labels(found.begin(), found.end());
  std::ranges::sort(labels);
  return labels;
}

bool Transducer::operator==(const Transducer& other) const {
  if (start() != other.start() || num_states() != other.num_states()) return false;
  for (int32_t state = 0; state < num_states(); ++state) {
    if (final_cost(state) != other.final_cost(state)) return false;
    if (!std::ranges::equal(arcs(state), other.arcs(state))) return false;
  }
  return true;
}

Transducer Connect(const Transducer& fst) {
  if (fst.start() == Transducer::kNoState) return {};
  std::vector<int32_t> finals;
  for (int32_t state = 0; state < fst.num_states(); ++state) {
    if (fst.final_cost(state) != Transducer::kNever) finals.push_back(state);
  }
  const std::vector<bool> from_start = Reach(fst, {fst.start()});
  const std::vector<bool> to_final = Reach(ReverseArcs(fst), std::move(finals));
  std::vector<int32_t> new_ids(fst.num_states(), Transducer::kNoState);
  for (int32_t state = 0, next = 0; state < fst.num_states(); ++state) {
    if (from_start[state] && to_final[state]) new_ids[state] = next++;
  }

  Transducer connected;
  connected.ReserveArcs(fst.num_arcs());
  connected.SetStart(new_ids[fst.start()]);
  std::vector<Transducer::Arc> arcs;
  for (int32_t state = 0; state < fst.num_states(); ++state) {
    if (new_ids[state] == Transducer::kNoState) continue;
    arcs.clear();
    for (Transducer::Arc arc : fst.arcs(state)) {
      arc.next = new_ids[arc.next];
      if (arc.next != Transducer::kNoState) arcs.push_back(arc);
    }
    connected.AddState(arcs, fst.final_cost(state));
  }
  return connected;
}

Transducer AddSelfLoops(const Transducer& fst, std::span<const int32_t> inputs,
                        std::span<const int32_t> outputs) {
  using Arc = Transducer::Arc;
  HEARKEN_CHECK(inputs.size() == outputs.size());
  const auto require_unused = [](std::span<const int32_t> labels, int32_t label,
                                 std::string_view side) {
    if (std::ranges::find(labels, label) == labels.end()) return;
    throw Error("an arc has the {} label {} already; list only new ones", side, label);
  };
  Transducer result;
  result.SetStart(fst.start());
  std::vector<Arc> arcs;
  for (int32_t state = 0; state < fst.num_states(); ++state) {
    arcs.assign(fst.arcs(state).begin(), fst.arcs(state).end());
    bool needs_loops = fst.final_cost(state) != Transducer::kNever;
    for (const Arc& arc : arcs) {
      require_unused(inputs, arc.input, "input");
      require_unused(outputs, arc.output, "output");
      needs_loops |= arc.output != 0;
    }
    for (size_t i = 0; needs_loops && i < inputs.size(); ++i) {
      arcs.push_back({inputs[i], outputs[i], 0, state});
    }
    result.AddState(arcs, fst.final_cost(state));
  }
  return result;
}

double LeavingCost(const Transducer& fst, int32_t state, bool use_log) {
  double least = fst.final_cost(state);
  for (const Transducer::Arc& arc : fst.arcs(state)) least = std::min<double>(least, arc.cost);
  if (!use_log || least == Transducer::kNever) return least;
  double sum = std::exp(least - fst.final_cost(state));
  for (const Transducer::Arc& arc : fst.arcs(state)) sum += std::exp(least - arc.cost);
  return least - std::log(sum);
}

}  // namespace hearken
