#pragma once
#include <string>
#include <string_view>

#include "base/options.h"
#include "graph/fst/token-fst.h"
#include "lexicon/lexicon.h"
#include "text/words.h"

namespace hearken {

enum class DictionaryType { kPhones, kCharacters };
constexpr std::string_view EnumNames(DictionaryType) { return "phn char"; }

struct LangOptions {
  DictionaryType dictionary_type = DictionaryType::kPhones;
  std::string space_unit{kDefaultSpaceUnit};
  TokenOptions tokens = {};
  std::string work_directory = {};
  void Register(Options& options);

  // The unit that is optional between words, or empty.
  std::string_view OptionalSpace() const;
};

// Writes Eesen's lang directory: units.txt, lexicon_numbers.txt, tokens.txt, words.txt, T.fst
// and, last, L.fst. A work directory gets the files that Eesen makes on the way: lexiconp.txt,
// lexiconp_disambig.txt, units.list and disambig.list.
void WriteLangDirectory(const Lexicon& lexicon, const LangOptions& options,
                        const std::string& directory);

// Prints T as FST text, for the symbols of a tokens.txt in any order.
void PrintTokenFst(const std::string& tokens_name, TokenRules rules);

}  // namespace hearken
