#pragma once
#include <string>
#include <string_view>
#include <vector>

// Which characters of typed text are not said.
namespace hearken {

// Spaces of any width, and control characters.
bool IsBlank(char32_t character);

// Soft hyphens, direction marks and the like.
bool IsInvisible(char32_t character);

// Whether it belongs to the word after it, as ( and « do.
bool IsOpening(char32_t character);

// Marks the characters of notes such as [laughs] and <noise>. A bracket starts one only if it is
// closed within a few words on the same line, so that a stray one costs no word.
std::vector<bool> FindNotes(std::u32string_view text);

// Turns punctuation and symbols into spaces, but for those that are part of a word's spelling.
std::u32string WithoutPunctuation(std::u32string_view text);

// Whether the text holds a digit or a sign such as $ or %, which does not spell what was said.
bool HasDigitOrSign(std::string_view text);

}  // namespace hearken
