#include "base/strings.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <type_traits>

namespace hearken {

std::string_view Trim(std::string_view text) {
  while (!text.empty() && IsSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> SplitWords(std::string_view text) {
  std::vector<std::string_view> words;
  size_t end = 0;
  while (true) {
    size_t begin = end;
    while (begin < text.size() && IsSpace(text[begin])) ++begin;
    if (begin == text.size()) return words;
    end = begin;
    while (end < text.size() && !IsSpace(text[end])) ++end;
    words.push_back(text.substr(begin, end - begin));
  }
}

int SpaceLength(std::string_view text) {
  if (text.empty()) return 0;
  if (static_cast<unsigned char>(text[0]) < 0xC2) return IsSpace(text[0]) ? 1 : 0;
  // Unicode's White_Space, and the zero-width space. UTF-8 sorts as the code points do.
  const std::string_view start = text.substr(0, 3);
  if (start >= "\u2000" && start <= "\u200B") return 3;
  for (const std::string_view space :
       {"\xC2\x85", "\u00A0", "\u1680", "\u2028", "\u2029", "\u202F", "\u205F", "\u3000"}) {
    if (start.starts_with(space)) return static_cast<int>(space.size());
  }
  return 0;
}

std::vector<std::string_view> SplitText(std::string_view text) {
  std::vector<std::string_view> words;
  size_t begin = 0;
  for (size_t end = 0; end < text.size();) {
    const int space = SpaceLength(text.substr(end));
    if (space > 0 && end > begin) words.push_back(text.substr(begin, end - begin));
    end += std::max(space, 1);
    if (space > 0) begin = end;
  }
  if (begin < text.size()) words.push_back(text.substr(begin));
  return words;
}

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (true) {
    const size_t end = text.find(separator);
    pieces.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

template <typename T>
std::optional<T> ParseNumber(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size()) return std::nullopt;
  if (error == std::errc()) return value;
  if constexpr (std::is_same_v<T, float>) {
    // A value too small for a float is zero, not a mistake.
    const std::optional<double> wide = ParseNumber<double>(text);
    if (wide && *wide > -1 && *wide < 1) return static_cast<float>(*wide);
  }
  return std::nullopt;
}

template std::optional<double> ParseNumber(std::string_view);
template std::optional<float> ParseNumber(std::string_view);
template std::optional<int> ParseNumber(std::string_view);
template std::optional<int64_t> ParseNumber(std::string_view);
template std::optional<uint64_t> ParseNumber(std::string_view);

int Utf8CharacterLength(std::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (text.size() < length) return 0;
  uint32_t code = lead & (0x7F >> length);
  for (size_t i = 1; i < length; ++i) {
    if ((text[i] & 0xC0) != 0x80) return 0;
    code = code << 6 | (text[i] & 0x3F);
  }
  const bool overlong = code < (length == 2 ? 0x80U : length == 3 ? 0x800U : 0x10000U);
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return overlong || surrogate || code > 0x10FFFF ? 0 : static_cast<int>(length);
}

std::string AsciiLower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string Printable(std::string_view text, size_t longest) {
  std::string shown;
  while (!text.empty() && shown.size() < longest) {
    const int length = Utf8CharacterLength(text);
    const auto lead = static_cast<unsigned char>(text[0]);
    if (length == 0 || lead < ' ' || lead == 0x7F) {
      shown += fmt::format("\\x{:02X}", lead);
    } else {
      shown += text.substr(0, length);
    }
    text.remove_prefix(std::max(length, 1));
  }
  return text.empty() ? shown : shown + "...";
}

std::string ShellQuote(std::string_view text) {
  const auto is_plain = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           std::string_view("_-+=.,:/@%").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_plain)) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) {
    if (c == '\'') {
      quoted += "'\\''";
    } else {
      quoted += c;
    }
  }
  return quoted + "'";
}

std::string NameSome(const std::vector<std::string_view>& words, int limit) {
  const size_t named = limit < 0 ? words.size() : std::min<size_t>(limit, words.size());
  std::string text;
  for (size_t i = 0; i < named; ++i) text += (i > 0 ? ", " : "") + Printable(words[i]);
  if (named < words.size()) text += fmt::format(" and {} more", words.size() - named);
  return text;
}

}  // namespace hearken
