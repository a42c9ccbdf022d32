#pragma once
#include <functional>
#include <string>
#include <string_view>

// Letter case and normal forms, by ICU. A `language` is a code such as "tr", or empty.
namespace hearken {

// Throws Error unless `text` is valid UTF-8.
std::u32string DecodeUtf8(std::string_view text);
std::string EncodeUtf8(std::u32string_view characters);

// With U+FFFD for each byte that is not part of a character.
std::string AsValidUtf8(std::string_view bytes);

enum class LetterCase { kMixed, kLower, kUpper };

// kMixed changes nothing.
std::string ToCase(std::string_view text, LetterCase letter_case, const std::string& language = "");

// The same as a function of one word, which leaves markers such as <unk> alone.
std::function<std::string(std::string_view word)> MakeCaseChanger(LetterCase letter_case,
                                                                  const std::string& language = "");

// Composes accents with their letters: Unicode's form C.
std::string Composed(std::string_view text);

// The form in which words are compared: composed, in lower case, and with one Greek sigma.
std::string Folded(std::string_view word, const std::string& language = "");

// Finds the case of the letters of some words. Those in brackets, such as <unk>, do not count.
class CaseSurvey {
 public:
  void Add(std::string_view word);

  // kMixed if there are letters of both cases, or of neither.
  LetterCase result() const;

 private:
  bool has_lower_ = false;
  bool has_upper_ = false;
};

}  // namespace hearken
