#pragma once
#include <optional>

#include "lattice/determinize.h"

namespace hearken {

// The paths of Determinize, cut so that a word's arc holds the frames from its first unit to its
// last, and arcs with no word hold the blanks and spaces between. A state may so have several arcs
// with one word, but a word sequence still has one path. Nothing if the cutting would take far
// more than options.max_mem.
std::optional<Determinized> DeterminizeAndAlign(const Lattice& lattice,
                                                const DeterminizeOptions& options,
                                                const WordBoundaries& boundaries);

}  // namespace hearken
