#include "text/language.h"

#include <unicode/locid.h>

#include <algorithm>

#include "base/error.h"
#include "base/strings.h"

namespace hearken {
namespace {

// "tr" for "tur" too. Empty unless it has two or three letters.
std::string BaseLanguage(std::string_view code) {
  const std::string base = AsciiLower(code.substr(0, code.find_first_of("-_")));
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  if (base.size() < 2 || base.size() > 3 || !std::ranges::all_of(base, is_letter)) return "";
  return icu::Locale::createCanonical(base.c_str()).getLanguage();
}

bool HoldsAny(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

}  // namespace

std::string CanonicalLanguage(std::string_view code) {
  if (code.empty()) return "";
  std::string tag = BaseLanguage(code);
  // ICU lacks most of ISO 639-3, so any three letters pass.
  const bool is_known =
      tag.size() == 3 || (!tag.empty() && *icu::Locale(tag.c_str()).getISO3Language() != '\0');
  if (!is_known) {
    throw UsageError("--language must be an ISO 639 code such as en, tur or pt-BR, not '{}'",
                     Printable(code));
  }
  const icu::Locale locale(std::string(code).c_str());
  for (const std::string_view part : {locale.getScript(), locale.getCountry()}) {
    if (!part.empty()) tag.append("-").append(part);
  }
  return tag;
}

bool IsSameLanguage(std::string_view code, std::string_view other) {
  return !BaseLanguage(code).empty() && BaseLanguage(code) == BaseLanguage(other);
}

void LanguageSurvey::AddWord(std::string_view word) {
  if (word.starts_with('<') || word.starts_with('[')) return;
  ++words_;
  turkic_words_ += HoldsAny(word, {"ı", "İ"}) ? 1 : 0;
  azerbaijani_words_ += HoldsAny(word, {"ə", "Ə"}) ? 1 : 0;
  const std::string lower = AsciiLower(word);
  const bool is_english_i = word == "I" || word.starts_with("I'") || word.starts_with("I’");
  foreign_words_ += is_english_i || HoldsAny(lower, {"w", "th", "ck", "ea", "ou"}) ? 1 : 0;
}

void LanguageSurvey::AddToken(std::string_view token) {
  if (!token.starts_with('<') && !token.starts_with('[')) tokens_ += token;
}

std::string LanguageSurvey::result() const {
  // About a quarter of Turkish words have one of these.
  const bool by_words = 20 * turkic_words_ >= words_ && turkic_words_ > foreign_words_;
  const bool by_tokens = foreign_words_ == 0 && HoldsAny(tokens_, {"ı", "İ"}) &&
                         HoldsAny(tokens_, {"ğ", "Ğ"}) && !HoldsAny(tokens_, {"w", "W"});
  if (!by_words && !by_tokens) return "";
  return 20 * azerbaijani_words_ > words_ ? "az" : "tr";
}

}  // namespace hearken
