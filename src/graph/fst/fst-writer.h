#pragma once
#include "graph/fst/transducer.h"
#include "io/output.h"
#include "text/symbol-table.h"

namespace hearken {

// Writes an OpenFst "vector" file with standard arcs, the one type that all of Kaldi's and Eesen's
// decoders read. It goes straight from the flat arrays: OpenFst's own writer would need a second
// copy of the graph, with two allocations for each state.
//
// `symbols`, unless null, is stored as both the input and the output table.
void WriteVectorFst(const Transducer& fst, Output& output, const SymbolTable* symbols = nullptr);

// Writes and closes. Throws Error if the FST is empty, so that no later step succeeds with it.
void SaveFst(const Transducer& fst, Output output);

}  // namespace hearken
