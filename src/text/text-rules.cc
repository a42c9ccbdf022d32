#include "text/text-rules.h"

#include <utf8proc.h>

#include <algorithm>

#include "base/strings.h"
#include "io/files.h"
#include "io/versioned-config.h"
#include "text/unicode.h"

namespace hearken {
namespace {

constexpr int kFormatVersion = 1;

utf8proc_category_t Category(char32_t c) { return utf8proc_category(static_cast<int32_t>(c)); }
bool IsIn(char32_t c, utf8proc_category_t first, utf8proc_category_t last) {
  return Category(c) >= first && Category(c) <= last;
}
bool IsAmong(char32_t c, std::u32string_view set) { return set.find(c) != set.npos; }

bool IsLetter(char32_t c) { return IsIn(c, UTF8PROC_CATEGORY_LU, UTF8PROC_CATEGORY_ME); }
bool IsDigit(char32_t c) { return IsIn(c, UTF8PROC_CATEGORY_ND, UTF8PROC_CATEGORY_NO); }
bool IsApostrophe(char32_t c) { return IsAmong(c, U"'’‘`´"); }

// Signs that are read aloud, though Unicode counts some of them as punctuation.
bool IsSign(char32_t c) {
  return IsAmong(c, U"%&#@+=°§℃℉№") || Category(c) == UTF8PROC_CATEGORY_SC;
}

// Unicode's modifier symbols stay, since linguists write tones with them.
bool IsPunctuation(char32_t c) {
  return !IsSign(c) && (IsIn(c, UTF8PROC_CATEGORY_PC, UTF8PROC_CATEGORY_SM) ||
                        Category(c) == UTF8PROC_CATEGORY_SO || IsApostrophe(c));
}

bool IsBlank(char32_t c) {
  return c == 0x200B || IsIn(c, UTF8PROC_CATEGORY_ZS, UTF8PROC_CATEGORY_CC);
}

// Soft hyphens, direction marks and the like. The two joiners are part of some scripts' spelling.
bool IsInvisible(char32_t c) {
  if (c == 0xFE0E || c == 0xFE0F) return true;  // They choose the look of an emoji.
  return Category(c) == UTF8PROC_CATEGORY_CF && !IsAmong(c, U"\u200B\u200C\u200D");
}

std::u32string Decode(std::string_view text) {
  std::u32string characters;
  while (!text.empty()) {
    int32_t c = 0;
    const auto length =
        utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &c);
    if (length <= 0) throw Error("'{}' is not UTF-8; convert the text with iconv", Printable(text));
    characters.push_back(c);
    text.remove_prefix(length);
  }
  return characters;
}

std::string EncodeWords(std::u32string_view characters) {
  std::string text;
  bool gap = false;
  for (const char32_t c : characters) {
    if (IsBlank(c)) {
      gap = !text.empty();
      continue;
    }
    if (std::exchange(gap, false)) text.push_back(' ');
    uint8_t bytes[4];
    text.append(bytes, bytes + utf8proc_encode_char(static_cast<int32_t>(c), bytes));
  }
  return text;
}

std::u32string WithoutPunctuation(std::u32string_view text) {
  std::u32string kept;
  // After these, no note is closed, so none is searched for.
  const size_t square_end = text.rfind(']') + 1;
  const size_t angle_end = text.rfind('>') + 1;
  for (size_t i = 0; i < text.size(); ++i) {
    const char32_t c = text[i];
    if (c == '[' && i < square_end) i = text.find(']', i);
    if (c == '<' && i < angle_end) i = text.find('>', i);
    const bool in_word =
        i > 0 && i + 1 < text.size() && IsLetter(text[i - 1]) && IsLetter(text[i + 1]);
    if (IsAmong(c, U"\u200C\u200D") && (i == 0 || !IsLetter(text[i - 1]))) continue;
    kept.push_back(IsApostrophe(c) && in_word ? U'\'' : IsPunctuation(c) ? U' ' : c);
  }
  return kept;
}

}  // namespace

void TextRules::Register(Options& options) {
  options.Add("compose-unicode", &compose_unicode,
              "Join accents to their letters (Unicode's form C) and drop invisible characters.");
  options.Add("letter-case", &letter_case,
              "lower, upper, keep, or auto: upper if the transcripts are all so, otherwise lower.");
  options.Add("strip-punctuation", &strip_punctuation,
              "Drop punctuation, and notes in [] or <>. Apostrophes within words stay.");
}

void TextRules::Check() const {
  if (letter_case != "auto" && letter_case != "lower" && letter_case != "upper" &&
      letter_case != "keep") {
    throw UsageError("--letter-case must be auto, lower, upper or keep, not '{}'",
                     Printable(letter_case));
  }
}

std::optional<TextRules> TextRules::Read(const std::string& model_dir) {
  const std::string path = model_dir + "/text.conf";
  if (!FileExists(path)) return std::nullopt;
  TextRules rules;
  Options options;
  rules.Register(options);
  ReadVersionedConfig(path, kFormatVersion, options);
  try {
    rules.Check();
  } catch (const UsageError& error) {
    throw Error("{}: {}", path, error.what());
  }
  return rules;
}

void TextRules::Write(const std::string& model_dir) const {
  TextRules copy = *this;
  Options options;
  copy.Register(options);
  WriteVersionedConfig(model_dir + "/text.conf", kFormatVersion, options);
}

TextRules TextRules::Over(const TextRules& stored, const Options& parsed) const {
  TextRules rules = stored;
  if (parsed.WasSet("compose-unicode")) rules.compose_unicode = compose_unicode;
  if (parsed.WasSet("letter-case")) rules.letter_case = letter_case;
  if (parsed.WasSet("strip-punctuation")) rules.strip_punctuation = strip_punctuation;
  return rules;
}

std::string TextRules::Apply(std::string_view text) const {
  std::u32string characters = Decode(text);
  if (compose_unicode) std::erase_if(characters, IsInvisible);
  if (strip_punctuation) characters = WithoutPunctuation(characters);
  const auto change_case = MakeCaseChanger(letter_case == "lower"   ? LetterCase::kLower
                                           : letter_case == "upper" ? LetterCase::kUpper
                                                                    : LetterCase::kMixed);
  const std::string words = EncodeWords(characters);
  std::string result;
  for (const std::string_view word : SplitWords(words)) {
    if (!result.empty()) result.push_back(' ');
    result += change_case(compose_unicode ? Composed(word) : std::string(word));
  }
  return result;
}

bool HasDigitOrSign(std::string_view text) {
  return std::ranges::any_of(Decode(text), [](char32_t c) { return IsDigit(c) || IsSign(c); });
}

}  // namespace hearken
