#pragma once
#include "graph/transducer.h"
#include "io/input.h"

namespace hearken {

// Reads a vector or const FST with standard arcs through OpenFst, and drops any symbol tables.
// Errors name the file.
Transducer ReadFst(Input input);

}  // namespace hearken
