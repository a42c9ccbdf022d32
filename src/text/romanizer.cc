#include "text/romanizer.h"

#include <unicode/translit.h>

#include "text/icu-status.h"

namespace hearken {

struct Romanizer::Rules {
  std::unique_ptr<icu::Transliterator> transliterator;
};

Romanizer::Romanizer() : rules_(std::make_unique<Rules>()) {
  // The general rules would make one Latin letter of each Cyrillic one, and lose the h of "sh".
  constexpr const char* kRules = "Russian-Latin/BGN; Any-Latin; Latin-ASCII; Lower; [^a-z] Remove";
  UErrorCode status = U_ZERO_ERROR;
  rules_->transliterator.reset(icu::Transliterator::createInstance(kRules, UTRANS_FORWARD, status));
  RequireSuccess(status);
}

Romanizer::~Romanizer() = default;

std::string Romanizer::operator()(std::string_view word) const {
  icu::UnicodeString text =
      icu::UnicodeString::fromUTF8({word.data(), static_cast<int32_t>(word.size())});
  rules_->transliterator->transliterate(text);
  std::string result;
  return text.toUTF8String(result);
}

}  // namespace hearken
