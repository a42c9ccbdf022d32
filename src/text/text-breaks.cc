#include "text/text-breaks.h"

#include <unicode/brkiter.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/utext.h>

#include <algorithm>
#include <memory>

#include "text/icu-status.h"
#include "text/unicode.h"

namespace hearken {
namespace {

// No such script starts before U+0E00, which takes three bytes.
bool MayBeUnspaced(std::string_view text) {
  return std::ranges::any_of(text, [](char c) { return static_cast<unsigned char>(c) >= 0xE0; });
}

std::vector<size_t> FindBreaks(icu::BreakIterator& breaks, std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUTextPointer view(
      utext_openUTF8(nullptr, text.data(), std::ssize(text), &status));
  breaks.setText(view.getAlias(), status);
  RequireSuccess(status);
  std::vector<size_t> ends;
  for (int32_t end = 0; (end = breaks.next()) != icu::BreakIterator::DONE;) ends.push_back(end);
  return ends;
}

}  // namespace

bool IsUnspaced(char32_t character) {
  if (character < 0xE00) return false;
  const auto c = static_cast<UChar32>(character);
  // The extensions take in the marks and punctuation that these scripts share.
  for (const UScriptCode script : {USCRIPT_HAN, USCRIPT_HIRAGANA, USCRIPT_KATAKANA, USCRIPT_THAI,
                                   USCRIPT_LAO, USCRIPT_KHMER, USCRIPT_MYANMAR}) {
    if (uscript_hasScript(c, script) != 0) return true;
  }
  return u_ispunct(c) != 0 && u_getIntPropertyValue(c, UCHAR_EAST_ASIAN_WIDTH) == U_EA_FULLWIDTH;
}

bool HasUnspacedScript(std::string_view text) {
  return MayBeUnspaced(text) && std::ranges::any_of(DecodeUtf8(AsValidUtf8(text)), IsUnspaced);
}

bool IsWrittenJoined(std::string_view word, std::string_view next) {
  if (word.empty() || next.empty() || (!MayBeUnspaced(word) && !MayBeUnspaced(next))) return false;
  return IsUnspaced(DecodeUtf8(AsValidUtf8(word)).back()) ||
         IsUnspaced(DecodeUtf8(AsValidUtf8(next)).front());
}

std::vector<size_t> FindWordEnds(std::u32string_view text) {
  if (std::ranges::none_of(text, IsUnspaced)) return {text.size()};
  thread_local const std::unique_ptr<icu::BreakIterator> breaks = [] {
    UErrorCode status = U_ZERO_ERROR;
    std::unique_ptr<icu::BreakIterator> made(
        icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
    RequireSuccess(status);
    return made;
  }();
  const std::string bytes = EncodeUtf8(text);
  std::vector<size_t> ends;
  size_t characters = 0;
  size_t counted = 0;
  for (const size_t end : FindBreaks(*breaks, bytes)) {
    for (; counted < end; ++counted) characters += (bytes[counted] & 0xC0) != 0x80 ? 1 : 0;
    if (characters == text.size() || IsUnspaced(text[characters - 1]) ||
        IsUnspaced(text[characters])) {
      ends.push_back(characters);
    }
  }
  return ends;
}

std::vector<size_t> FindSentenceEnds(std::string_view text, const std::string& language) {
  UErrorCode status = U_ZERO_ERROR;
  // The keyword asks for the language's list of abbreviations, such as "Mr.".
  const icu::Locale locale(((language.empty() ? "en" : language) + "@ss=standard").c_str());
  const std::unique_ptr<icu::BreakIterator> breaks(
      icu::BreakIterator::createSentenceInstance(locale, status));
  RequireSuccess(status);
  return FindBreaks(*breaks, text);
}

int64_t CountColumns(std::string_view text) {
  int64_t columns = 0;
  for (const char32_t character : DecodeUtf8(AsValidUtf8(text))) {
    const auto c = static_cast<UChar32>(character);
    const int32_t width = u_getIntPropertyValue(c, UCHAR_EAST_ASIAN_WIDTH);
    if (u_charType(c) != U_NON_SPACING_MARK)
      columns += width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
  }
  return columns;
}

std::vector<std::string> SplitForScoring(std::span<const std::string> words) {
  std::vector<std::string> units;
  for (const std::string& word : words) {
    if (!HasUnspacedScript(word)) {
      units.push_back(word);
      continue;
    }
    bool in_run = false;
    for (const char32_t c : DecodeUtf8(Composed(AsValidUtf8(word)))) {
      if (!std::exchange(in_run, !IsUnspaced(c)) || IsUnspaced(c)) units.emplace_back();
      units.back() += EncodeUtf8({&c, 1});
    }
  }
  return units;
}

}  // namespace hearken
