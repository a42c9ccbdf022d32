#pragma once
#include <span>
#include <vector>

#include "search/search-options.h"

namespace hearken {

// At most the largest finite float.
float LeastCost(std::span<const float> costs);

// What one frame's pruning leaves.
struct Cutoff {
  float best;       // The least cost.
  float limit;      // States that cost more are dropped.
  float next_beam;  // The beam within which their successors are worth keeping.
};

// Beam pruning, held between min_active and max_active states by a histogram of `costs`
// (Steinbiss, Tran and Ney, 1994). There must be a cost, and none may be infinite.
Cutoff ChooseCutoff(const SearchOptions& options, std::span<const float> costs,
                    std::vector<float>& scratch);

}  // namespace hearken
