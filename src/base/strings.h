#pragma once
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hearken {

// ASCII white space only, so that no byte of a UTF-8 character is ever taken for a space.
constexpr bool IsSpace(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

std::string_view Trim(std::string_view text);

// The runs of non-space characters.
std::vector<std::string_view> SplitWords(std::string_view text);

// The length in bytes of the space that starts `text`, such as a tab or U+00A0; 0 if none does.
int SpaceLength(std::string_view text);

// The words of running text, which any of those spaces separates.
std::vector<std::string_view> SplitText(std::string_view text);

// The pieces between separators, empty ones included.
std::vector<std::string_view> Split(std::string_view text, char separator);

// The number that all of `text` spells, in any locale; nothing if it is malformed or out of
// range. T is int, int64_t, uint64_t, float or double; the last two also take inf and nan.
template <typename T>
std::optional<T> ParseNumber(std::string_view text);

// `text` made fit for a message: cut short, with control characters and invalid UTF-8 escaped.
std::string Printable(std::string_view text, size_t longest = 80);

std::string AsciiLower(std::string_view text);

// The length in bytes of the UTF-8 character that starts `text`; 0 if there is no valid one.
int Utf8CharacterLength(std::string_view text);

// `text` as one word of a shell command.
std::string ShellQuote(std::string_view text);

// "a, b, c and 7 more", for a message. A negative `limit` names them all.
std::string NameSome(const std::vector<std::string_view>& words, int limit = 5);

}  // namespace hearken
