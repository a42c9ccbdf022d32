#pragma once
#include <functional>
#include <string>
#include <vector>

#include "lexicon/lexicon.h"
#include "lexicon/speller.h"
#include "lexicon/token-list.h"

// Lexicons whose units are a TokenList's.
namespace hearken {

// Leaves out the words that `pronounce` gives no units.
Lexicon MakeLexicon(const TokenList& tokens, std::vector<std::string>& words,
                    const std::function<std::vector<Spelling>(const std::string& word)>& pronounce);

// Leaves out the words that cannot be spelled; throws if that is all of them.
Lexicon SpellLexicon(const TokenList& tokens, std::vector<std::string> words);

// Each token is a word of that name.
Lexicon LexiconOfTokens(const TokenList& tokens);

// Reads "word token..." lines. A separator at either end, as Flashlight's lexicons have, is
// dropped.
Lexicon ReadTokenLexicon(const TokenList& tokens, const std::string& path);

}  // namespace hearken
