#include "text/unicode.h"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>

#include "base/error.h"
#include "base/strings.h"

namespace hearken {
namespace {

const utf8proc_uint8_t* Bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

Error NotUtf8(std::string_view text) {
  return Error("'{}' is not UTF-8; convert the text with iconv", Printable(text));
}

template <typename Visit>
void ForEachCharacter(std::string_view text, Visit visit) {
  for (std::string_view rest = text; !rest.empty();) {
    utf8proc_int32_t character = 0;
    const auto length = utf8proc_iterate(Bytes(rest), std::ssize(rest), &character);
    if (length <= 0) throw NotUtf8(text);
    visit(character);
    rest.remove_prefix(length);
  }
}

bool IsBracketed(std::string_view word) {
  return word.size() > 2 && (word.front() == '<' || word.front() == '[');
}

// German's sharp s has no capital in ordinary use, so it belongs to both cases.
constexpr utf8proc_int32_t kSharpS = 0xdf;
utf8proc_int32_t ToUpper(utf8proc_int32_t character) {
  return character == kSharpS ? character : utf8proc_toupper(character);
}

}  // namespace

std::string ToCase(std::string_view text, LetterCase letter_case) {
  if (letter_case == LetterCase::kMixed) return std::string(text);
  std::string result;
  ForEachCharacter(text, [&](utf8proc_int32_t character) {
    utf8proc_uint8_t bytes[4];
    const auto length = utf8proc_encode_char(
        letter_case == LetterCase::kLower ? utf8proc_tolower(character) : ToUpper(character),
        bytes);
    result.append(bytes, bytes + length);
  });
  return result;
}

std::function<std::string(std::string_view word)> MakeCaseChanger(LetterCase letter_case) {
  return [letter_case](std::string_view word) {
    return ToCase(word, IsBracketed(word) ? LetterCase::kMixed : letter_case);
  };
}

std::string Composed(std::string_view text) {
  utf8proc_uint8_t* bytes = nullptr;
  const auto length =
      utf8proc_map(Bytes(text), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  if (length < 0) throw NotUtf8(text);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(bytes, &std::free);
  return {bytes, bytes + length};
}

void CaseSurvey::Add(std::string_view word) {
  if (IsBracketed(word)) return;
  ForEachCharacter(word, [&](utf8proc_int32_t character) {
    has_lower_ |= ToUpper(character) != character;
    has_upper_ |= utf8proc_tolower(character) != character;
  });
}

LetterCase CaseSurvey::result() const {
  if (has_lower_ == has_upper_) return LetterCase::kMixed;
  return has_lower_ ? LetterCase::kLower : LetterCase::kUpper;
}

}  // namespace hearken
