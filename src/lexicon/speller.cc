#include "lexicon/speller.h"

#include <algorithm>
#include <cmath>

#include "base/strings.h"
#include "lexicon/lexicon.h"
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

// A word cut into characters, and the units for runs of them.
class SubwordSegmenter {
 public:
  SubwordSegmenter(const TokenList& tokens, std::string_view word)
      : tokens_(tokens),
        text_(std::string(tokens.marks() == PieceMarks::kWordStart ? kWordStartMark : "")
                  .append(word)),
        starts_(CharacterStarts(text_)) {}

  // Joins the neighbours that make the earliest unit, again and again (Sennrich et al., 2016).
  Spelling MergePairs() const {
    std::vector<size_t> cuts = starts_;
    while (true) {
      std::pair<int32_t, size_t> best{tokens_.size(), 0};
      for (size_t i = 0; i + 2 < cuts.size(); ++i) {
        if (const std::optional<int32_t> unit = Find(cuts[i], cuts[i + 2]))
          best = std::min(best, {*unit, i + 1});
      }
      if (best.second == 0) break;
      cuts.erase(cuts.begin() + best.second);
    }
    Spelling spelling;
    for (size_t i = 0; i + 1 < cuts.size(); ++i) {
      if (!Append(cuts[i], cuts[i + 1], spelling)) return {};
    }
    return spelling;
  }

  // The longest unit first, as WordPiece's tokenizer goes.
  Spelling TakeLongest() const {
    Spelling spelling;
    for (size_t begin = 0; begin + 1 < starts_.size();) {
      size_t end = std::min(begin + kLongestUnit, starts_.size() - 1);
      while (end > begin && !Append(starts_[begin], starts_[end], spelling)) --end;
      if (end == std::exchange(begin, end)) return {};
    }
    return spelling;
  }

  // The `count` likeliest ways, if a unit's probability falls with its rank as Zipf's law has it.
  std::vector<Spelling> Likeliest(size_t count) const {
    const double normalizer = std::log(std::log(tokens_.size()) + 1);
    std::vector<std::vector<std::pair<double, Spelling>>> ways(starts_.size());
    ways[0].emplace_back();
    Spelling units;
    for (size_t end = 1; end < starts_.size(); ++end) {
      for (size_t begin = end - std::min(end, kLongestUnit); begin < end; ++begin) {
        units.clear();
        if (!Append(starts_[begin], starts_[end], units)) continue;
        // Bytes come early in a list, but are the last resort.
        const double rank = Find(starts_[begin], starts_[end]) ? units[0] : 1e9;
        for (const auto& [cost, start] : ways[begin]) {
          Spelling& way = ways[end].emplace_back(cost + std::log(rank) + normalizer, start).second;
          way.insert(way.end(), units.begin(), units.end());
        }
      }
      std::ranges::sort(ways[end]);
      ways[end].resize(std::min(ways[end].size(), count));
    }
    std::vector<Spelling> spellings;
    for (auto& way : ways.back()) spellings.push_back(std::move(way.second));
    return spellings;
  }

 private:
  static constexpr size_t kLongestUnit = 24;  // Characters.

  std::optional<int32_t> Find(size_t begin, size_t end) const {
    return tokens_.FindPiece(std::string_view{text_}.substr(begin, end - begin), begin == 0,
                             end == text_.size());
  }

  // The unit of those bytes; or, for one character that has none, its bytes' units.
  bool Append(size_t begin, size_t end, Spelling& spelling) const {
    if (const std::optional<int32_t> unit = Find(begin, end)) {
      spelling.push_back(*unit);
      return true;
    }
    const std::string_view part = std::string_view{text_}.substr(begin, end - begin);
    if (Utf8CharacterLength(part) != std::ssize(part) || part == kWordStartMark) return false;
    if (!std::ranges::all_of(part, [&](char byte) { return tokens_.FindByte(byte).has_value(); }))
      return false;
    for (const char byte : part) spelling.push_back(tokens_.FindByte(byte).value_or(0));
    return true;
  }

  const TokenList& tokens_;
  std::string text_;
  std::vector<size_t> starts_;
};

std::vector<Spelling> SpellExactly(const TokenList& tokens, std::string_view word) {
  std::vector<Spelling> spellings;
  if (tokens.model() != nullptr) {
    // By name, since a list may number the pieces otherwise.
    Spelling& spelling = spellings.emplace_back();
    for (const std::string& piece : tokens.model()->Encode(word)) {
      spelling.push_back(tokens.units().Find(piece).value_or(0));
    }
  } else {
    const SubwordSegmenter segmenter(tokens, word);
    spellings = segmenter.Likeliest(tokens.has_word_pieces() ? 2 : 1);
    if (tokens.has_word_pieces()) {
      Spelling own = tokens.marks() == PieceMarks::kContinuation ? segmenter.TakeLongest()
                                                                 : segmenter.MergePairs();
      if (std::ranges::count(spellings, own) == 0) spellings.push_back(std::move(own));
    }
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
  if (spellings.empty()) spellings = SpellExactly(tokens, Composed(word));
  // Some Greek models have one sigma for both.
  if (spellings.empty() && word.ends_with("ς")) spellings = SpellExactly(tokens, Folded(word));
  return spellings;
}

SpelledText SpellText(const TokenList& tokens, std::span<const std::string_view> words,
                      const std::string& language) {
  Spelling units;
  for (const std::string_view word : words) {
    const std::vector<Spelling> ways = Spell(tokens, ToCase(word, tokens.letter_case(), language));
    if (ways.empty()) return {{}, word};
    if (!units.empty() && tokens.separator() != 0) units.push_back(tokens.separator());
    units.insert(units.end(), ways[0].begin(), ways[0].end());
  }
  return {std::move(units), {}};
}

}  // namespace hearken
