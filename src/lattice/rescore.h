#pragma once
#include <span>

#include "graph/compact/compact-builder.h"
#include "graph/compact/compact-graph.h"
#include "io/line-reader.h"
#include "lattice/lattice.h"

namespace hearken {

// Replaces, in lattices that `graph` gave, its language model's costs by those of an ARPA file.
// The file is read once, and only the n-grams that these lattices can use are kept, so it may be
// far larger than memory. Penalties, boosts and the costs of spellings stay. A word that the file
// lacks gets the graph's unigram cost. The lattices must have no cycles, and come out topologically
// sorted. `respell` is as in CompactGraphOptions.
void RescoreLattices(const CompactGraph& graph, LineReader& arpa, std::span<Lattice> lattices,
                     const Respell& respell = {});

}  // namespace hearken
