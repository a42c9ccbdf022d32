#pragma once
#include "graph/compact/compact-builder.h"
#include "graph/compact/compact-graph.h"
#include "lm/ngram-model.h"

namespace hearken {

// The language model that a graph was compiled from. A grammar becomes an n-gram of its words.
// `respell` gives each word its new form, or none to leave it out.
NgramModel ExtractNgrams(const CompactGraph& graph, const Respell& respell);

}  // namespace hearken
