#include "lexicon/token-lexicon.h"

#include <algorithm>

#include "base/error.h"
#include "base/strings.h"
#include "lexicon/speller.h"
#include "text/words.h"

namespace hearken {

Lexicon MakeLexicon(
    const TokenList& tokens, std::vector<std::string>& words,
    const std::function<std::vector<Spelling>(const std::string& word)>& pronounce) {
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  Lexicon lexicon;
  lexicon.units = tokens.units();
  lexicon.words.Add(kEpsilonSymbol);
  for (const std::string& word : words) {
    if (IsReservedWord(word)) continue;
    for (const Spelling& spelling : pronounce(word)) {
      lexicon.entries.Add(lexicon.words.Add(word), 0, spelling);
    }
  }
  return lexicon;
}

Lexicon SpellLexicon(const TokenList& tokens, std::vector<std::string> words) {
  Lexicon lexicon =
      MakeLexicon(tokens, words, [&](const std::string& word) { return Spell(tokens, word); });
  if (lexicon.entries.size() == 0) {
    throw Error(
        "the tokens spell none of the words, such as {}; use words of the model's language, "
        "or give a lexicon if the tokens are phones",
        NameSome({words.begin(), words.end()}));
  }
  return lexicon;
}

Lexicon LexiconOfTokens(const TokenList& tokens) {
  std::vector<std::string> names;
  for (int32_t unit = 1; unit < tokens.size(); ++unit) names.push_back(tokens.UnitName(unit));
  return MakeLexicon(tokens, names, [&](const std::string& name) {
    return std::vector<Spelling>{Spelling{tokens.units().Find(name).value_or(0)}};
  });
}

Lexicon ReadTokenLexicon(const TokenList& tokens, const std::string& path) {
  LineReader reader(Input::FromPath(path));
  Lexicon lexicon = ReadLexicon(reader, {.units = &tokens.units()});
  const Pronunciations listed = std::exchange(lexicon.entries, {});
  for (int entry = 0; entry < listed.size(); ++entry) {
    std::span<const int32_t> units = listed.units[entry];
    if (units.back() == tokens.separator()) units = units.first(units.size() - 1);
    if (!units.empty() && units.front() == tokens.separator()) units = units.subspan(1);
    if (!units.empty()) lexicon.entries.Add(listed.words[entry], listed.costs[entry], units);
  }
  return lexicon;
}

}  // namespace hearken
