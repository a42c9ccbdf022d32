#include "text/unicode.h"

#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "base/strings.h"
#include "text/icu-status.h"

namespace hearken {
namespace {

Error NotUtf8(std::string_view text) {
  return Error("'{}' is not UTF-8; convert the text with iconv", Printable(text));
}

bool IsAscii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return static_cast<unsigned char>(c) < 0x80; });
}

bool IsBracketed(std::string_view word) {
  return word.size() > 2 && (word.front() == '<' || word.front() == '[');
}

bool HasDotlessI(std::string_view language) {
  language = language.substr(0, language.find('-'));
  return language == "tr" || language == "az";
}

icu::StringPiece Piece(std::string_view text) {
  return {text.data(), static_cast<int32_t>(text.size())};
}

std::string Replaced(const std::string& text, std::string_view from, std::string_view to) {
  std::string result;
  size_t done = 0;
  for (size_t at = 0; (at = text.find(from, done)) != std::string::npos; done = at + from.size()) {
    result.append(text, done, at - done).append(to);
  }
  return done == 0 ? text : result.append(text, done);
}

}  // namespace

std::u32string DecodeUtf8(std::string_view text) {
  std::u32string characters;
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  for (int64_t at = 0; at < std::ssize(text);) {
    UChar32 character = 0;
    U8_NEXT(bytes, at, std::ssize(text), character);
    if (character < 0) throw NotUtf8(text);
    characters.push_back(character);
  }
  return characters;
}

std::string EncodeUtf8(std::u32string_view characters) {
  std::string text(U8_MAX_LENGTH * characters.size(), '\0');
  size_t size = 0;
  for (const char32_t character : characters) U8_APPEND_UNSAFE(text, size, character);
  text.resize(size);
  return text;
}

std::string AsValidUtf8(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const int length = Utf8CharacterLength(bytes);
    text += length > 0 ? bytes.substr(0, length) : "\uFFFD";
    bytes.remove_prefix(std::max(length, 1));
  }
  return text;
}

std::string ToCase(std::string_view text, LetterCase letter_case, const std::string& language) {
  if (letter_case == LetterCase::kMixed) return std::string(text);
  if (letter_case == LetterCase::kLower && IsAscii(text) && !HasDotlessI(language))
    return AsciiLower(text);
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  UErrorCode status = U_ZERO_ERROR;
  if (letter_case == LetterCase::kLower) {
    // Other languages would get an i with two dots from a Turkish name.
    const std::string source = Replaced(std::string(text), "İ", "i");
    icu::CaseMap::utf8ToLower(language.c_str(), 0, Piece(source), sink, nullptr, status);
  } else {
    // German's sharp s has no capital in ordinary use, and a model in capitals has it as it is.
    const std::string source = Replaced(std::string(text), "ß", "ẞ");
    icu::CaseMap::utf8ToUpper(language.c_str(), 0, Piece(source), sink, nullptr, status);
    result = Replaced(result, "ẞ", "ß");
  }
  RequireSuccess(status);
  return result;
}

std::function<std::string(std::string_view word)> MakeCaseChanger(LetterCase letter_case,
                                                                  const std::string& language) {
  return [letter_case, language](std::string_view word) {
    return ToCase(word, IsBracketed(word) ? LetterCase::kMixed : letter_case, language);
  };
}

std::string Composed(std::string_view text) {
  if (IsAscii(text)) return std::string(text);
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* form_c = icu::Normalizer2::getNFCInstance(status);
  RequireSuccess(status);
  form_c->normalizeUTF8(0, Piece(text), sink, nullptr, status);
  RequireSuccess(status);
  return result;
}

std::string Folded(std::string_view word, const std::string& language) {
  return Replaced(ToCase(Composed(word), LetterCase::kLower, language), "ς", "σ");
}

void CaseSurvey::Add(std::string_view word) {
  if (IsBracketed(word)) return;
  for (const char32_t c : DecodeUtf8(word)) {
    const auto character = static_cast<UChar32>(c);
    has_lower_ |= u_toupper(character) != character;
    has_upper_ |= u_tolower(character) != character;
  }
}

LetterCase CaseSurvey::result() const {
  if (has_lower_ == has_upper_) return LetterCase::kMixed;
  return has_lower_ ? LetterCase::kLower : LetterCase::kUpper;
}

}  // namespace hearken
