#pragma once
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace hearken {

// A weighted transducer in the tropical semiring, in two flat arrays. Costs are negated natural
// logs, and label 0 is epsilon.
class Transducer {
 public:
  static constexpr float kNever = std::numeric_limits<float>::infinity();
  static constexpr int32_t kNoState = -1;

  // Laid out as OpenFst's standard arc.
  struct Arc {
    int32_t input;
    int32_t output;
    float cost;
    int32_t next;
    bool operator==(const Arc&) const = default;
  };

  // Adds states that have no arcs and are not final, and returns the first.
  int32_t AddStates(size_t count);

  // Adds a state with these arcs, which must not be this transducer's own.
  int32_t AddState(std::span<const Arc> arcs, float final_cost = kNever);

  // At most once for each state, in any order.
  void SetArcs(int32_t state, std::span<const Arc> arcs);

  void SetFinalCost(int32_t state, float cost) { states_[state].final_cost = cost; }
  void SetStart(int32_t state) { start_ = state; }
  void ReserveArcs(size_t count) { arcs_.reserve(count); }

  // Orders each state's arcs by one label, &Arc::input or &Arc::output.
  void SortArcs(int32_t Arc::*label);

  // The labels other than epsilon on one side, once each and in order.
  std::vector<int32_t> Labels(int32_t Arc::*label) const;

  int32_t start() const { return start_; }
  int32_t num_states() const { return static_cast<int32_t>(states_.size()); }
  size_t num_arcs() const { return arcs_.size(); }
  float final_cost(int32_t state) const { return states_[state].final_cost; }
  std::span<const Arc> arcs(int32_t state) const {
    return {arcs_.data() + states_[state].first_arc, states_[state].num_arcs};
  }

  // The same states, by number, with the same arcs in the same order.
  bool operator==(const Transducer& other) const;

 private:
  struct State {
    float final_cost = kNever;
    uint32_t first_arc = 0;
    uint32_t num_arcs = 0;
  };

  std::vector<State> states_;
  std::vector<Arc> arcs_;
  int32_t start_ = kNoState;
};

// Keeps the states that lie on some path from the start to a final state, in their order.
Transducer Connect(const Transducer& fst);

// Adds a free loop inputs[i]:outputs[i] to each state that is final or puts a label out, so that
// composition passes those labels through. Throws Error if an arc has one of them already.
Transducer AddSelfLoops(const Transducer& fst, std::span<const int32_t> inputs,
                        std::span<const int32_t> outputs);

// The cost of leaving a state by any arc or by ending there: of all ways together if `use_log`,
// and otherwise of the best.
double LeavingCost(const Transducer& fst, int32_t state, bool use_log);

}  // namespace hearken
