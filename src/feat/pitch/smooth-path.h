#pragma once
#include <cstdint>
#include <span>
#include <vector>

namespace hearken {

// The cheapest path through a row of states, one for each frame, where a move of d states from
// one frame to the next costs penalty * d^2. A frame takes time linear in the number of states.
class SmoothPath {
 public:
  static constexpr int kMaxStates = UINT16_MAX;

  SmoothPath(int states, float penalty);

  int frames() const { return came_from_.size(); }

  // Adds a frame with this cost for each state.
  void Advance(std::span<const float> costs);

  // The states of the best path so far, from frame `first` on.
  std::vector<int> Trace(int first) const;

  // On how many of the last frames, up to `most`, the paths into the next could still differ.
  int NumUndecided(int most) const;

 private:
  double penalty_;
  std::vector<float> move_costs_;  // By distance.
  std::vector<float> totals_;      // Of the best path into each state, less the least of them.
  std::vector<std::vector<uint16_t>> came_from_;  // [frame][state]
  // Scratch.
  std::vector<float> next_totals_;
  std::vector<int> hull_states_;
  std::vector<double> hull_heights_;
};

}  // namespace hearken
