#include "text/punctuation.h"

#include <unicode/uchar.h>

#include <algorithm>

#include "text/text-breaks.h"
#include "text/unicode.h"

namespace hearken {
namespace {

bool IsIn(char32_t c, uint32_t categories) {
  return (U_GET_GC_MASK(static_cast<UChar32>(c)) & categories) != 0;
}
bool IsAmong(char32_t c, std::u32string_view set) { return set.find(c) != set.npos; }

bool IsLetter(char32_t c) { return IsIn(c, U_GC_L_MASK | U_GC_M_MASK); }
bool IsApostrophe(char32_t c) { return IsAmong(c, U"'’‘`´"); }
bool IsHebrew(char32_t c) { return c >= 0x591 && c <= 0x5F2 && IsLetter(c); }

// Signs that are read aloud, though Unicode counts some of them as punctuation.
bool IsSign(char32_t c) { return IsAmong(c, U"%&#@+=°§℃℉№") || IsIn(c, U_GC_SC_MASK); }

// Unicode's modifier symbols stay, since linguists write tones with them.
bool IsPunctuation(char32_t c) {
  return !IsSign(c) && (IsIn(c, U_GC_P_MASK | U_GC_SM_MASK | U_GC_SO_MASK) || IsApostrophe(c));
}

// The length of the note that starts `text`, with its brackets; 0 if none does.
size_t NoteLength(std::u32string_view text, char32_t before) {
  constexpr size_t kLongest = 200;
  constexpr int kMostWords = 12;
  const bool is_angled = text[0] == '<';
  const size_t end = text.substr(0, kLongest).find_first_of(is_angled ? U"<>\n\r" : U"[]\n\r", 1);
  if (end == text.npos || text[end] != (is_angled ? U'>' : U']')) return 0;
  const std::u32string_view note = text.substr(1, end - 1);
  const auto gaps = std::ranges::count_if(note, IsBlank);
  if (gaps >= kMostWords) return 0;
  // As in "a < b > c", "x<y and y>z" and "<5 or >9".
  const bool compares =
      is_angled && !note.empty() &&
      (IsBlank(note.front()) || IsBlank(note.back()) || IsIn(note.front(), U_GC_N_MASK) ||
       note.front() == '=' ||
       (gaps > 0 && IsIn(before, U_GC_L_MASK | U_GC_N_MASK) && !note.ends_with('/')));
  const bool is_quote = is_angled && before == '<';  // <<Guillemets>>, as they are typed.
  return compares || is_quote ? 0 : end + 1;
}

}  // namespace

bool IsBlank(char32_t character) {
  return character == 0x200B || IsIn(character, U_GC_Z_MASK | U_GC_CC_MASK);
}

// The two joiners are part of some scripts' spelling.
bool IsInvisible(char32_t character) {
  if (character == 0xFE0E || character == 0xFE0F) return true;  // They choose the look of an emoji.
  return IsIn(character, U_GC_CF_MASK) && !IsAmong(character, U"\u200B\u200C\u200D");
}

bool IsOpening(char32_t character) {
  return IsIn(character, U_GC_PS_MASK | U_GC_PI_MASK) || IsAmong(character, U"¿¡");
}

std::vector<bool> FindNotes(std::u32string_view text) {
  std::vector<bool> in_note(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    if (in_note[i] || (text[i] != '[' && text[i] != '<')) continue;
    std::fill_n(in_note.begin() + static_cast<ptrdiff_t>(i),
                NoteLength(text.substr(i), i > 0 ? text[i - 1] : ' '), true);
  }
  return in_note;
}

std::u32string WithoutPunctuation(std::u32string_view text) {
  std::u32string kept;
  for (size_t i = 0; i < text.size(); ++i) {
    const char32_t c = text[i];
    const char32_t before = i > 0 ? text[i - 1] : ' ';
    const char32_t after = i + 1 < text.size() ? text[i + 1] : ' ';
    const bool in_word = IsLetter(before) && IsLetter(after);
    // Armenian puts its marks of stress and question over a vowel, within the word.
    if (IsAmong(c, U"\u055B\u055C\u055E") || (IsAmong(c, U"\u200C\u200D") && !IsLetter(before)))
      continue;
    if (IsApostrophe(c) && in_word) {
      kept += U'\'';
    } else if (IsAmong(c, U"\"”\u05F4") && IsHebrew(before) && IsHebrew(after)) {
      kept += U'\u05F4';  // The gershayim of an acronym.
    } else if ((c == U'\u05F3' && IsHebrew(before)) ||
               (c == U'·' && in_word && !IsUnspaced(before))) {
      kept += c;  // Hebrew's geresh, and Catalan's l·l.
    } else {
      kept += IsPunctuation(c) ? U' ' : c;
    }
  }
  return kept;
}

bool HasDigitOrSign(std::string_view text) {
  return std::ranges::any_of(DecodeUtf8(text),
                             [](char32_t c) { return IsIn(c, U_GC_N_MASK) || IsSign(c); });
}

}  // namespace hearken
