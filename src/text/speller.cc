#include "text/speller.h"

#include <algorithm>
#include <cmath>

#include "base/strings.h"
#include "text/lexicon.h"
#include "text/words.h"

namespace hearken {
namespace {

// Where each character starts, and then the end.
std::vector<size_t> CharacterStarts(std::string_view text) {
  std::vector<size_t> starts{0};
  while (starts.back() < text.size()) {
    starts.push_back(starts.back() + std::max(Utf8CharacterLength(text.substr(starts.back())), 1));
  }
  return starts;
}

// Joins the neighbours that make the earliest unit, again and again (Sennrich et al., 2016).
Spelling MergePairs(const SymbolTable& units, std::string_view text) {
  std::vector<size_t> cuts = CharacterStarts(text);
  const auto find = [&](size_t first, size_t count) {
    return units.Find(text.substr(cuts[first], cuts[first + count] - cuts[first]));
  };
  while (true) {
    std::pair<int32_t, size_t> best{units.id_limit(), 0};
    for (size_t i = 0; i + 2 < cuts.size(); ++i) {
      if (const std::optional<int32_t> unit = find(i, 2)) best = std::min(best, {*unit, i + 1});
    }
    if (best.second == 0) break;
    cuts.erase(cuts.begin() + best.second);
  }
  Spelling spelling;
  for (size_t i = 0; i + 1 < cuts.size(); ++i) {
    const std::optional<int32_t> unit = find(i, 1);
    if (!unit) return {};
    spelling.push_back(*unit);
  }
  return spelling;
}

// The `count` likeliest ways, if a unit's probability falls with its rank as Zipf's law has it.
std::vector<Spelling> Likeliest(const SymbolTable& units, std::string_view text, size_t count) {
  constexpr size_t kLongestUnit = 24;  // Characters.
  const double normalizer = std::log(std::log(units.size() + 1.0) + 1);
  const std::vector<size_t> cuts = CharacterStarts(text);
  std::vector<std::vector<std::pair<double, Spelling>>> ways(cuts.size());
  ways[0].emplace_back();
  for (size_t end = 1; end < cuts.size(); ++end) {
    for (size_t begin = end - std::min(end, kLongestUnit); begin < end; ++begin) {
      const std::optional<int32_t> unit =
          units.Find(text.substr(cuts[begin], cuts[end] - cuts[begin]));
      if (!unit) continue;
      for (const auto& [cost, start] : ways[begin]) {
        ways[end].emplace_back(cost + std::log(*unit) + normalizer, start).second.push_back(*unit);
      }
    }
    std::ranges::sort(ways[end]);
    ways[end].resize(std::min(ways[end].size(), count));
  }
  std::vector<Spelling> spellings;
  for (auto& way : ways.back()) spellings.push_back(std::move(way.second));
  return spellings;
}

std::vector<Spelling> SpellExactly(const TokenList& tokens, std::string_view word) {
  std::vector<Spelling> spellings;
  if (tokens.model() != nullptr) {
    Spelling spelling = tokens.model()->Encode(word);
    // The model's ids lag the columns by one if the blank was put before them.
    const bool shifted = tokens.blank() == 0 && tokens.size() > tokens.model()->size();
    for (int32_t& id : spelling) id = tokens.Unit(id + (shifted ? 1 : 0));
    spellings.push_back(std::move(spelling));
  } else if (tokens.has_word_pieces()) {
    const std::string text = std::string(kWordStartMark).append(word);
    spellings = Likeliest(tokens.units(), text, 2);
    Spelling merged = MergePairs(tokens.units(), text);
    if (std::ranges::count(spellings, merged) == 0) spellings.push_back(std::move(merged));
  } else {
    spellings = Likeliest(tokens.units(), word, 1);
  }
  std::erase_if(spellings, [&](const Spelling& spelling) {
    return spelling.empty() || std::ranges::any_of(spelling, [&](int32_t unit) {
             return unit == 0 || unit == tokens.separator();
           });
  });
  return spellings;
}

}  // namespace

std::vector<Spelling> Spell(const TokenList& tokens, std::string_view word) {
  if (IsMarker(word) || std::ssize(word) >= kMaxPronunciationLength) return {};
  std::vector<Spelling> spellings = SpellExactly(tokens, word);
  return spellings.empty() ? SpellExactly(tokens, Composed(word)) : spellings;
}

SpelledText SpellText(const TokenList& tokens, std::span<const std::string_view> words) {
  Spelling units;
  for (const std::string_view word : words) {
    const std::vector<Spelling> ways = Spell(tokens, ToCase(word, tokens.letter_case()));
    if (ways.empty()) return {{}, word};
    if (!units.empty() && tokens.separator() != 0) units.push_back(tokens.separator());
    units.insert(units.end(), ways[0].begin(), ways[0].end());
  }
  return {std::move(units), {}};
}

}  // namespace hearken
