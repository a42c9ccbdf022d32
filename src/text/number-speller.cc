#include "text/number-speller.h"

#include <unicode/dcfmtsym.h>
#include <unicode/measfmt.h>
#include <unicode/measunit.h>
#include <unicode/measure.h>
#include <unicode/rbnf.h>
#include <unicode/uchar.h>

#include <algorithm>
#include <map>

#include "base/strings.h"
#include "text/icu-status.h"
#include "text/language.h"
#include "text/unicode.h"

namespace hearken {
namespace {

constexpr size_t kMostDigits = 15;          // A double holds them exactly.
constexpr size_t kMostUngroupedDigits = 7;  // More are a telephone number or the like.

std::u32string Characters(const icu::UnicodeString& text) {
  std::string bytes;
  return DecodeUtf8(text.toUTF8String(bytes));
}

bool IsLetter(char32_t c) { return u_isalpha(static_cast<UChar32>(c)) != 0; }
bool IsGap(char32_t c) { return u_isUWhiteSpace(static_cast<UChar32>(c)) != 0; }

size_t CountDigits(std::u32string_view text) {
  return std::ranges::find_if_not(text, IsDecimalDigit) - text.begin();
}

// Moves the leading digits, of any script, from `text` to `digits`.
void TakeDigits(std::u32string_view& text, std::string& digits) {
  for (; !text.empty() && IsDecimalDigit(text[0]); text.remove_prefix(1)) {
    digits += static_cast<char>('0' + u_charDigitValue(static_cast<UChar32>(text[0])));
  }
}

}  // namespace

bool IsDecimalDigit(char32_t character) { return u_isdigit(static_cast<UChar32>(character)) != 0; }

struct NumberSpeller::Formats {
  Formats(const icu::Locale& locale, UErrorCode& status)
      : words(icu::URBNF_SPELLOUT, locale, status),
        ordinal_digits(icu::URBNF_ORDINAL, locale, status),
        measures(locale, UMEASFMT_WIDTH_WIDE, status),
        is_english(std::string_view(locale.getLanguage()) == "en") {
    const icu::DecimalFormatSymbols symbols(locale, status);
    point = symbols.getSymbol(icu::DecimalFormatSymbols::kDecimalSeparatorSymbol).char32At(0);
    group = symbols.getSymbol(icu::DecimalFormatSymbols::kGroupingSeparatorSymbol).char32At(0);
  }

  // Empty if there is no such set of rules.
  static std::u32string Format(const icu::RuleBasedNumberFormat& format, double number,
                               const icu::UnicodeString& rules) {
    icu::UnicodeString text;
    icu::FieldPosition ignored;
    UErrorCode status = U_ZERO_ERROR;
    format.format(number, rules, text, ignored, status);
    return U_SUCCESS(status) != 0 ? Characters(text) : U"";
  }

  std::u32string Say(double number) const {
    icu::UnicodeString text;
    return Characters(words.format(number, text));
  }

  std::u32string SayDigits(std::string_view digits) const {
    std::u32string text;
    for (const char digit : digits) text += U' ' + Say(digit - '0');
    return text;
  }

  // A double forgets the zeros that end a fraction, unless another digit follows them.
  std::u32string SayWithZeros(const std::string& decimal) const {
    const std::u32string longer = Say(ParseNumber<double>(decimal + '1').value_or(0));
    const std::u32string one = Say(1);
    return longer.ends_with(one) ? longer.substr(0, longer.size() - one.size()) : U"";
  }

  // Takes a suffix such as "st" off `rest`, and returns the ordinal; empty if there is none.
  std::u32string TakeOrdinal(double number, std::u32string_view& rest) const {
    const size_t dash = rest.starts_with('-') || rest.starts_with('.') ? 1 : 0;
    const std::u32string_view suffix(rest.begin(),
                                     std::find_if_not(rest.begin() + dash, rest.end(), IsLetter));
    if (suffix.size() == dash) return U"";
    constexpr std::string_view kPrefix = "%digits-";
    for (int32_t i = 0; i < ordinal_digits.getNumberOfRuleSetNames(); ++i) {
      icu::UnicodeString name = ordinal_digits.getRuleSetName(i);
      const std::u32string written = Format(ordinal_digits, number, name);
      const std::u32string_view own(
          std::find_if(written.rbegin(), written.rend(), IsDecimalDigit).base(), written.end());
      // Spanish is typed both as 1.º and as 1º.
      const std::string typed = Folded(EncodeUtf8(suffix));
      if (typed != EncodeUtf8(own) && '.' + typed != EncodeUtf8(own)) continue;
      std::u32string spelled = Format(words, number, name.replace(0, kPrefix.size(), "%spellout-"));
      if (spelled.empty()) continue;
      rest.remove_prefix(suffix.size());
      return spelled;
    }
    return U"";
  }

  // Puts the word for per cent on the side, and in the form, that the number needs.
  std::u32string AsPercentage(double number, const std::u32string& spelled) const {
    UErrorCode status = U_ZERO_ERROR;
    const icu::Measure measure(number, icu::MeasureUnit::createPercent(status), status);
    icu::UnicodeString formatted;
    icu::FieldPosition ignored;
    measures.formatMeasures(&measure, 1, formatted, ignored, status);
    RequireSuccess(status);
    std::u32string text = Characters(formatted);
    const auto first = std::ranges::find_if(text, IsDecimalDigit);
    const auto last = std::find_if(text.rbegin(), text.rend(), IsDecimalDigit).base();
    return first < last ? text.replace(first, last, U' ' + spelled + U' ') : text;
  }

  icu::RuleBasedNumberFormat words;
  icu::RuleBasedNumberFormat ordinal_digits;
  icu::MeasureFormat measures;
  bool is_english;
  char32_t point;
  char32_t group;
};

NumberSpeller::NumberSpeller(std::unique_ptr<Formats> formats) : formats_(std::move(formats)) {}
NumberSpeller::~NumberSpeller() = default;

const NumberSpeller* NumberSpeller::For(const std::string& language) {
  if (language.empty()) return nullptr;
  thread_local std::map<std::string, std::unique_ptr<NumberSpeller>> spellers;
  const auto [entry, is_new] = spellers.try_emplace(language);
  if (is_new) {
    UErrorCode status = U_ZERO_ERROR;
    auto formats = std::make_unique<Formats>(icu::Locale(language.c_str()), status);
    // For a language that it lacks, ICU gives the rules of the user's locale, or none.
    const std::string found = formats->words.getLocale(ULOC_ACTUAL_LOCALE, status).getLanguage();
    RequireSuccess(status);
    const bool is_norwegian = found == "no" && IsSameLanguage(language, "nb");
    if (IsSameLanguage(found, language) || is_norwegian)
      entry->second.reset(new NumberSpeller(std::move(formats)));
  }
  return entry->second.get();
}

bool NumberSpeller::groups_with_spaces() const {
  return IsGap(formats_->group) || formats_->point == ',';
}

std::u32string NumberSpeller::TakeNumber(std::u32string_view& text, bool is_negative) const {
  const Formats& formats = *formats_;
  std::string whole;
  TakeDigits(text, whole);
  const size_t ungrouped = whole.size();
  const auto group_follows = [&] {
    if (text.empty() || (text[0] != formats.group && !IsGap(text[0]))) return false;
    // India groups by two before the last three, as in 1,00,000.
    std::u32string_view rest = text;
    for (int pairs = 0; pairs < 4 && rest.starts_with(',') && CountDigits(rest.substr(1)) == 2;
         ++pairs)
      rest.remove_prefix(3);
    return rest.starts_with(text[0]) && CountDigits(rest.substr(1)) == 3;
  };
  while (ungrouped <= 3 && whole[0] != '0' && group_follows())
    TakeDigits(text = text.substr(1), whole);

  // A number such as 1.2.3 has no fraction. A full stop that does not group is a point anywhere.
  std::string fraction;
  if (!text.empty() && (text[0] == formats.point || text[0] == '.') &&
      CountDigits(text.substr(1)) > 0) {
    const std::u32string_view after = text.substr(1 + CountDigits(text.substr(1)));
    if (!after.starts_with(text[0]) || CountDigits(after.substr(1)) == 0)
      TakeDigits(text = text.substr(1), fraction);
  }
  const bool is_plain = whole.size() == ungrouped && fraction.empty();
  if ((whole.size() > 1 && whole[0] == '0') ||
      whole.size() + fraction.size() > (is_plain ? kMostUngroupedDigits : kMostDigits)) {
    return formats.SayDigits(whole + fraction);
  }

  const double number = ParseNumber<double>(whole + '.' + fraction + '0').value_or(0);
  std::u32string spelled =
      fraction.empty() && !is_negative ? formats.TakeOrdinal(number, text) : U"";
  if (!spelled.empty()) return spelled;
  if (text.size() > 1 && IsGap(text[0]) && text[1] == '%') text.remove_prefix(1);
  const bool is_percentage = text.starts_with('%');
  if (is_plain && !is_negative && !is_percentage && number >= 1100 && number < 2100) {
    spelled = Formats::Format(formats.words, number, "%spellout-numbering-year");
  }
  if (fraction.ends_with('0'))
    spelled = formats.SayWithZeros((is_negative ? "-" : "") + whole + '.' + fraction);
  if (spelled.empty()) spelled = formats.Say(is_negative ? -number : number);
  // A decade, as in "the 1990s".
  if (formats.is_english && is_plain && whole.ends_with('0') &&
      (text.starts_with('s') || text.starts_with('S')) &&
      (text.size() == 1 || !IsLetter(text[1]))) {
    text.remove_prefix(1);
    return spelled.ends_with('y') ? spelled.replace(spelled.size() - 1, 1, U"ies") : spelled + U's';
  }
  if (!is_percentage) return spelled;
  text.remove_prefix(1);
  return formats.AsPercentage(number, spelled);
}

std::u32string NumberSpeller::Apply(std::u32string_view text) const {
  std::u32string result;
  while (!text.empty()) {
    const bool is_negative =
        result.empty() && (text[0] == '-' || text[0] == U'−') && CountDigits(text.substr(1)) > 0;
    if (is_negative) text.remove_prefix(1);
    if (result.empty() && text[0] == '.' && formats_->point == '.' &&
        CountDigits(text.substr(1)) > 0) {
      const std::u32string half = formats_->Say(0.5);  // The word for the point is in the middle.
      const size_t zero = formats_->Say(0).size();
      std::string digits;
      TakeDigits(text = text.substr(1), digits);
      const size_t five = formats_->Say(5).size();
      if (half.size() > zero + five) result += half.substr(zero, half.size() - zero - five);
      result += formats_->SayDigits(digits) + U' ';
      continue;
    }
    if (!IsDecimalDigit(text[0])) {
      result += text[0];
      text.remove_prefix(1);
      continue;
    }
    std::u32string spelled = TakeNumber(text, is_negative);
    std::erase(spelled, U'\u00AD');
    std::ranges::replace(spelled, U'-', U' ');
    result += U' ' + spelled;
    // A suffix after an apostrophe, as Turkish has, stays with its word.
    if (!text.starts_with('\'') && !text.starts_with(U'’')) result += U' ';
  }
  return result;
}

}  // namespace hearken
