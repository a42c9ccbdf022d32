#pragma once
#include <string>
#include <string_view>

#include "base/options.h"
#include "graph/lexicon-fst.h"
#include "graph/token-fst.h"
#include "io/symbol-table.h"
#include "text/words.h"

namespace hearken {

struct LangOptions {
  std::string dictionary_type = "phn";
  std::string space_unit{kDefaultSpaceUnit};
  TokenRules token_rules = TokenRules::kExactCtc;
  void Register(Options& options);

  // The unit that is optional between words, or empty. Throws UsageError.
  std::string_view OptionalSpace() const;
};

// Writes Eesen's lang directory: units.txt, lexicon_numbers.txt, tokens.txt, words.txt, T.fst
// and, last, L.fst.
void WriteLangDirectory(const Lexicon& lexicon, const LangOptions& options,
                        const std::string& directory);

// What building a graph needs from a lang directory.
struct Lang {
  SymbolTable words;
  int32_t backoff_word = 0;
  TokenLexicon lexicon;
};

// Reads ours or Eesen's. Warns if T.fst is not the exact T, since graphs are built with that.
Lang ReadLangDirectory(const std::string& directory);

}  // namespace hearken
