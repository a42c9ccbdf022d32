#pragma once
#include <string>

#include "graph/compact/compact-graph.h"
#include "graph/fst/transducer.h"

namespace hearken {

// The TLG with the same paths and costs. The token of a unit is its column plus 1.
Transducer ExpandToTlg(const CompactGraph& graph);

// Writes it as TLG.fst, with words.txt and tokens.txt.
void ExportTlg(const CompactGraph& graph, const std::string& directory);

}  // namespace hearken
