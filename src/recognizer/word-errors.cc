#include "recognizer/word-errors.h"

#include <algorithm>

#include "base/strings.h"
#include "scoring/error-rate.h"
#include "text/symbol-table.h"
#include "text/text-breaks.h"
#include "text/unicode.h"

namespace hearken {

std::vector<std::string> ReferenceUnits(std::string_view text) {
  const std::vector<std::string_view> words = SplitWords(text);
  return SplitForScoring(std::vector<std::string>(words.begin(), words.end()));
}

std::vector<std::string> ScoringUnits(const Transcript& transcript) {
  std::vector<std::string> words(transcript.words.size());
  std::ranges::transform(transcript.words, words.begin(), &Transcript::Word::text);
  return SplitForScoring(words);
}

bool AreMostlyCharacters(std::span<const std::string> units) {
  return 2 * std::ranges::count_if(units, HasUnspacedScript) > std::ssize(units);
}

int64_t CountErrors(std::span<const std::string> reference_units, const Transcript& transcript,
                    const std::string& language) {
  SymbolTable symbols;
  const auto id = [&](const std::string& unit) { return symbols.Add(Folded(unit, language)); };
  const std::vector<std::string> units = ScoringUnits(transcript);
  std::vector<int32_t> said(reference_units.size());
  std::vector<int32_t> heard(units.size());
  std::ranges::transform(reference_units, said.begin(), id);
  std::ranges::transform(units, heard.begin(), id);
  return CountEdits(said, heard).total();
}

}  // namespace hearken
