#pragma once
#include <functional>
#include <string>
#include <string_view>

// The text must be valid UTF-8, as LineReader's is.
namespace hearken {

enum class LetterCase { kMixed, kLower, kUpper };

// kMixed changes nothing.
std::string ToCase(std::string_view text, LetterCase letter_case);

// The same as a function of one word, which leaves markers such as <unk> alone.
std::function<std::string(std::string_view word)> MakeCaseChanger(LetterCase letter_case);

// Composes accents with their letters: Unicode's form C.
std::string Composed(std::string_view text);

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
