#pragma once
#include <string>

#include "graph/transducer.h"
#include "io/input.h"
#include "io/output.h"
#include "io/symbol-table.h"

namespace hearken {

// OpenFst's binary "vector" files with standard arcs, the one type that all of Kaldi's and Eesen's
// decoders read. They move straight to and from flat arrays: OpenFst's own classes would hold a
// second copy, with an allocation for each state.

// `symbols`, unless null, is stored as both the input and the output table.
void WriteVectorFst(const Transducer& fst, Output& output, const SymbolTable* symbols = nullptr);

// Passes over any symbol tables. Errors name the file.
Transducer ReadVectorFst(Input input);

}  // namespace hearken
