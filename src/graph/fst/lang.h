#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "graph/fst/lexicon-fst.h"
#include "graph/fst/transducer.h"
#include "text/symbol-table.h"

namespace hearken {

// What building a graph needs from a lang directory.
struct Lang {
  SymbolTable words;
  int32_t backoff_word = 0;
  std::vector<int32_t> lexicon_words;   // Those that L puts out, in order.
  std::optional<TokenLexicon> lexicon;  // If L has the form that make-lang writes.

  // Kept only if the graph cannot be built directly from `lexicon`. Sorted by output label.
  struct Transducers {
    Transducer tokens;
    Transducer lexicon;
  };
  std::optional<Transducers> transducers;
};

// Reads ours, Eesen's or one with any other L and T. Logs why, if it keeps the transducers.
Lang ReadLangDirectory(const std::string& directory);

}  // namespace hearken
