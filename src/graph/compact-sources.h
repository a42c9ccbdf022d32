#pragma once
#include <string>

#include "graph/compact-builder.h"

namespace hearken {

// The lexicon of a lang directory, with the ids of its words.txt and units.txt. If L.fst has an
// optional space, it becomes the separator of `options`.
Lexicon ReadLangLexicon(const std::string& directory, CompactGraphOptions& options);

}  // namespace hearken
