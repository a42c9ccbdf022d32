#include "recognizer/tuning/word-errors.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "scoring/error-rate.h"
#include "text/symbol-table.h"
#include "text/text-breaks.h"
#include "text/unicode.h"

namespace hearken {
namespace {

// Those that were said, and those that were heard.
std::array<std::vector<int32_t>, 2> NumberUnits(std::span<const std::string> reference_units,
                                                std::span<const std::string> heard_units,
                                                const std::string& language) {
  SymbolTable symbols;
  const auto number = [&](std::span<const std::string> units) {
    std::vector<int32_t> ids(units.size());
    std::ranges::transform(units, ids.begin(), [&](const std::string& unit) {
      return symbols.Add(Folded(unit, language));
    });
    return ids;
  };
  return {number(reference_units), number(heard_units)};
}

}  // namespace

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
  const auto [said, heard] = NumberUnits(reference_units, ScoringUnits(transcript), language);
  return CountEdits(said, heard).total();
}

std::vector<Edit> AlignUnits(std::span<const std::string> reference_units,
                             std::span<const std::string> heard_units,
                             const std::string& language) {
  const auto [said, heard] = NumberUnits(reference_units, heard_units, language);
  return AlignEdits(said, heard);
}

std::vector<bool> MarkRightWords(std::span<const std::string> reference_units,
                                 const Transcript& transcript, const std::string& language) {
  std::vector<Edit> edits = AlignUnits(reference_units, ScoringUnits(transcript), language);
  std::erase(edits, Edit::kDeletion);
  std::vector<bool> marks;
  auto next = edits.begin();
  for (const Transcript::Word& word : transcript.words) {
    const ptrdiff_t units = std::ssize(SplitForScoring({&word.text, 1}));
    marks.push_back(std::count(next, next + units, Edit::kCorrect) == units);
    next += units;
  }
  return marks;
}

}  // namespace hearken
