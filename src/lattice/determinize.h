#pragma once
#include <cstdint>

#include "lattice/lattice.h"
#include "lattice/word-boundaries.h"

namespace hearken {

struct DeterminizeOptions {
  float acoustic_scale = 1;  // For comparing paths; the costs that are stored stay unscaled.
  float beam = 10;
  float delta = 1.0F / 1024;   // Costs this close count as equal.
  int64_t max_mem = 50000000;  // Bytes; 0 or less for no limit.
};

struct Determinized {
  Lattice lattice;  // Topologically sorted.
  float beam;       // Less than was asked for if memory ran out.
  bool narrowed;
};

// Leaves one path, the best, for each word sequence (Mohri, 1997; Povey et al., "Generating exact
// lattices in the WFST framework", 2012). All sequences within the beam of the best are kept, and
// every arc lies on one of them. Whatever max_mem is, the best path is kept. The lattice must be
// topologically sorted. With `boundaries`, each path's tokens gain a kEndOfWord for each word.
Determinized Determinize(const Lattice& lattice, const DeterminizeOptions& options,
                         const WordBoundaries* boundaries = nullptr);

// Moves costs, and tokens if asked, toward the start, then merges the states that have the same
// future (Revuz, 1992). The lattice must be topologically sorted, with every state on a path.
Lattice Minimize(const Lattice& lattice, const DeterminizeOptions& options, bool move_tokens);

}  // namespace hearken
