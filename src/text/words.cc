#include "text/words.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/strings.h"

namespace hearken {

bool IsReservedWord(std::string_view word) {
  return word == kEpsilonSymbol || word == kBackoffSymbol || word == kSentenceStart ||
         word == kSentenceEnd;
}

bool IsDisambiguationSymbol(std::string_view symbol) {
  return symbol.size() > 1 && symbol.starts_with('#') &&
         symbol.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

bool IsMarker(std::string_view word) {
  return word.size() > 2 && word.starts_with('<') && word.ends_with('>');
}

std::vector<std::string> ReadWordList(LineReader& reader) {
  std::vector<std::string> words;
  while (reader.Next()) {
    const std::string_view word = reader.line();
    if (std::ranges::any_of(word, IsSpace)) {
      throw Error("{}: expected one word but found '{}'; put each word on a line of its own",
                  reader.Where(), Printable(word));
    }
    if (!IsReservedWord(word)) words.emplace_back(word);
  }
  if (!std::is_sorted(words.begin(), words.end())) std::stable_sort(words.begin(), words.end());
  words.erase(std::unique(words.begin(), words.end()), words.end());
  return words;
}

std::vector<int32_t> IdsInByteOrder(const SymbolTable& table) {
  std::vector<std::pair<std::string_view, int32_t>> symbols;
  for (int32_t id = 0; id < table.id_limit(); ++id) {
    if (const std::string* symbol = table.FindSymbol(id)) symbols.emplace_back(*symbol, id);
  }
  // A merge sort, since such tables are mostly long sorted runs.
  std::stable_sort(symbols.begin(), symbols.end());
  std::vector<int32_t> ids;
  ids.reserve(symbols.size());
  for (const auto& [symbol, id] : symbols) ids.push_back(id);
  return ids;
}

}  // namespace hearken
