#include "feat/pitch/smooth-path.h"

#include <algorithm>
#include <cstdlib>

#include "base/error.h"

namespace hearken {

SmoothPath::SmoothPath(int states, float penalty)
    : penalty_(penalty),
      move_costs_(states),
      totals_(states),
      next_totals_(states),
      hull_states_(states),
      hull_heights_(states) {
  HEARKEN_CHECK(states > 0 && states <= kMaxStates && penalty >= 0);
  for (int d = 0; d < states; ++d) move_costs_[d] = static_cast<float>(d) * d * penalty;
}

// A distance transform (Felzenszwalb and Huttenlocher, 2012). The best way into state i is the j
// with the least height(j) - 2 penalty i j, where height(j) = total(j) + penalty j^2. That j lies
// on the lower convex hull of the heights, and moves along it as i grows.
void SmoothPath::Advance(std::span<const float> costs) {
  HEARKEN_CHECK(costs.size() == totals_.size());
  const int states = costs.size();
  int* hull = hull_states_.data();
  double* heights = hull_heights_.data();
  int last = -1;
  for (int state = 0; state < states; ++state) {
    const double height = totals_[state] + penalty_ * state * state;
    while (last > 0 && (heights[last] - heights[last - 1]) * (state - hull[last]) >=
                           (height - heights[last]) * (hull[last] - hull[last - 1])) {
      --last;
    }
    hull[++last] = state;
    heights[last] = height;
  }

  uint16_t* came_from = came_from_.emplace_back(states).data();
  float least = 0;
  for (int state = 0, corner = 0; state < states; ++state) {
    const double slope = 2 * penalty_ * state;
    while (corner < last &&
           heights[corner + 1] - heights[corner] < slope * (hull[corner + 1] - hull[corner])) {
      ++corner;
    }
    const int from = hull[corner];
    const float total = move_costs_[std::abs(state - from)] + totals_[from] + costs[state];
    came_from[state] = from;
    next_totals_[state] = total;
    least = state == 0 ? total : std::min(least, total);
  }
  for (int state = 0; state < states; ++state) totals_[state] = next_totals_[state] - least;
}

std::vector<int> SmoothPath::Trace(int first) const {
  std::vector<int> path(frames() - first);
  int state = std::ranges::min_element(totals_) - totals_.begin();
  for (int frame = frames() - 1; frame >= first; --frame) {
    path[frame - first] = state;
    state = came_from_[frame][state];
  }
  return path;
}

int SmoothPath::NumUndecided(int most) const {
  // Paths never cross, so all have met once the outermost two have.
  int lowest = 0;
  int highest = totals_.size() - 1;
  int count = 0;
  for (; count < std::min(most, frames()); ++count) {
    const std::vector<uint16_t>& came_from = came_from_[frames() - 1 - count];
    lowest = came_from[lowest];
    highest = came_from[highest];
    if (lowest == highest) break;
  }
  return count;
}

}  // namespace hearken
