#pragma once
#include <string>

#include "graph/fst/transducer.h"
#include "io/input.h"

namespace hearken {

// Reads a vector or const FST with standard arcs, and drops any symbol tables.
// One with no start state, as a failed step leaves, is an error. Errors name the file.
Transducer ReadFst(Input input);

// The same by extended file name.
Transducer ReadFst(const std::string& name);

}  // namespace hearken
