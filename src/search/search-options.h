#pragma once
#include <limits>
#include <span>
#include <vector>

#include "base/options.h"

namespace hearken {

// The defaults are those of Eesen's decode-faster. Beams are in scaled costs.
struct SearchOptions {
  float acoustic_scale = 0.1;
  float beam = 16;
  int max_active = std::numeric_limits<int>::max();
  int min_active = 20;
  float beam_delta = 0.5;
  float hash_ratio = 2;

  bool keep_lattice = false;
  float lattice_beam = 10;
  int prune_interval = 25;

  // The defaults of Eesen's latgen-faster.
  static SearchOptions ForLattices();

  // Adds the lattice options only with keep_lattice.
  void Register(Options& options);

  // Throws UsageError.
  void Check() const;
};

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
