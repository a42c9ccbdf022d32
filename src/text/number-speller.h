#pragma once
#include <memory>
#include <string>
#include <string_view>

namespace hearken {

// Writes numbers in words, with ICU's rules. For one thread at a time.
class NumberSpeller {
 public:
  // This thread's speller for the language; null if ICU has no rules for it.
  static const NumberSpeller* For(const std::string& language);

  ~NumberSpeller();

  // Whether the language writes a thousand as "1 000".
  bool groups_with_spaces() const;

  // Replaces each number with its words, between spaces: whole numbers, decimals, years,
  // ordinals such as "21st", and percentages. A long number or one with a leading zero is read
  // digit by digit.
  std::u32string Apply(std::u32string_view text) const;

 private:
  struct Formats;
  explicit NumberSpeller(std::unique_ptr<Formats> formats);
  std::u32string TakeNumber(std::u32string_view& text, bool is_negative) const;

  std::unique_ptr<Formats> formats_;
};

bool IsDecimalDigit(char32_t character);

}  // namespace hearken
