#pragma once
#include <cstdint>
#include <string>
#include <string_view>

namespace hearken {

// A value of --language, such as "tur" or "pt_BR", as a BCP 47 tag: "tr", "pt-BR". Empty stays
// empty. Throws UsageError.
std::string CanonicalLanguage(std::string_view code);

// Whether two codes name one language, in whatever region or script. Never throws.
bool IsSameLanguage(std::string_view code, std::string_view other);

// Tells Turkish and Azerbaijani, whose I and i are different letters, from other text.
class LanguageSurvey {
 public:
  void AddWord(std::string_view word);

  // For when the words are too few to show it.
  void AddToken(std::string_view token);

  // "tr" or "az" if the text plainly is; otherwise empty.
  std::string result() const;

 private:
  int64_t words_ = 0;
  int64_t turkic_words_ = 0;
  int64_t azerbaijani_words_ = 0;
  int64_t foreign_words_ = 0;
  std::string tokens_;
};

}  // namespace hearken
