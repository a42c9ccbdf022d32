#pragma once
#include <string>
#include <string_view>

#include "base/options.h"
#include "graph/token-fst.h"
#include "text/lexicon.h"
#include "text/words.h"

namespace hearken {

struct LangOptions {
  std::string dictionary_type = "phn";
  std::string space_unit{kDefaultSpaceUnit};
  std::string token_fst = "exact";
  void Register(Options& options);

  // The unit that is optional between words, or empty. Throws UsageError.
  std::string_view OptionalSpace() const;

  // Throws UsageError.
  TokenRules Rules() const;
};

// Writes Eesen's lang directory: units.txt, lexicon_numbers.txt, tokens.txt, words.txt, T.fst
// and, last, L.fst.
void WriteLangDirectory(const Lexicon& lexicon, const LangOptions& options,
                        const std::string& directory);

}  // namespace hearken
