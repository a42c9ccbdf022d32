#pragma once
#include <limits>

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

}  // namespace hearken
