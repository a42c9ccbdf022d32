#pragma once
#include <vector>

#include "base/random.h"
#include "lattice/lattice.h"

namespace hearken {

// These take a topologically sorted lattice. `scale` serves to compare paths; the costs that are
// returned stay as they were.

// Up to `count` paths, best first, each as a lattice of its own with the same arcs.
std::vector<Lattice> BestPaths(const Lattice& lattice, const LatticeScale& scale, int count);

// The arcs that lie on a path within `beam` of the best.
Lattice PruneLattice(const Lattice& lattice, const LatticeScale& scale, double beam);

// `count` walks to the end, with all the choices at a state equally likely. As in Kaldi, their
// costs are 0.
std::vector<Lattice> RandomPaths(const Lattice& lattice, int count, Random& random);

}  // namespace hearken
