#include "text/text-rules.h"

#include <algorithm>

#include "base/strings.h"
#include "io/files.h"
#include "io/versioned-config.h"
#include "text/language.h"
#include "text/number-speller.h"
#include "text/punctuation.h"
#include "text/text-breaks.h"
#include "text/unicode.h"

namespace hearken {
namespace {

constexpr int kFormatVersion = 2;

// Calls visit(run) for each run of characters between blanks.
template <typename Visit>
void ForEachRun(std::u32string_view text, Visit visit) {
  for (auto at = text.begin(); (at = std::find_if_not(at, text.end(), IsBlank)) != text.end();) {
    const auto end = std::find_if(at, text.end(), IsBlank);
    visit(std::u32string_view(at, end));
    at = end;
  }
}

LetterCase CaseOf(const TextRules& rules) {
  if (rules.letter_case == CaseRule::kLower) return LetterCase::kLower;
  return rules.letter_case == CaseRule::kUpper ? LetterCase::kUpper : LetterCase::kMixed;
}

class Splitter {
 public:
  Splitter(const TextRules& rules, std::string_view text)
      : rules_(rules),
        language_(CanonicalLanguage(rules.language)),
        change_case_(MakeCaseChanger(CaseOf(rules), language_)),
        text_(DecodeUtf8(rules.compose_unicode ? Composed(text) : text)),
        in_note_(rules.strip_punctuation ? FindNotes(text_) : std::vector<bool>(text_.size())),
        numbers_(std::ranges::any_of(text_, IsDecimalDigit) ? NumberSpeller::For(language_)
                                                            : nullptr) {}

  std::vector<TypedWord> Split() && {
    std::u32string_view last;
    ForEachRun(text_, [&](std::u32string_view run) {
      if (ContinuesNumber(last, run)) {
        last = {last.begin(), run.end()};
      } else {
        AddRun(std::exchange(last, run));
      }
    });
    AddRun(last);
    if (!prefix_.typed.empty() && !result_.empty()) Append(prefix_, result_.back());
    return std::move(result_);
  }

 private:
  // As "000" does after "10" in French, and "%" after any number.
  bool ContinuesNumber(std::u32string_view number, std::u32string_view run) const {
    if (numbers_ == nullptr || number.empty() || !IsDecimalDigit(number.back()) ||
        run.begin() != number.end() + 1)
      return false;
    const auto digits = [](auto begin, auto end) {
      return std::find_if_not(begin, end, IsDecimalDigit) - begin;
    };
    return run.starts_with('%') ||
           (numbers_->groups_with_spaces() && digits(number.rbegin(), number.rend()) <= 3 &&
            digits(run.begin(), run.end()) == 3);
  }

  size_t Place(std::u32string_view part) const { return part.data() - text_.data(); }

  void AddRun(std::u32string_view run) {
    if (run.empty()) return;
    const bool is_whole_note =
        (run[0] == '<' || run[0] == '[') && (run.back() == '>' || run.back() == ']');
    const bool is_plain =
        std::ranges::all_of(run, [](char32_t c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; });
    if (rules_.is_model_word && !is_plain && (!in_note_[Place(run)] || is_whole_note)) {
      const std::string typed = EncodeUtf8(run);
      if (rules_.is_model_word(typed)) return Add({typed, true, {change_case_(typed)}}, false);
    }
    size_t begin = 0;
    for (const size_t end : FindWordEnds(run)) {
      const std::u32string_view part = run.substr(begin, end - begin);
      Add({EncodeUtf8(part), begin == 0, Normalize(part)}, IsOpening(part[0]));
      begin = end;
    }
  }

  std::vector<std::string> Normalize(std::u32string_view part) const {
    std::u32string said(part);
    for (size_t i = 0; i < said.size(); ++i) {
      if (in_note_[Place(part) + i]) said[i] = ' ';
    }
    if (rules_.compose_unicode) std::erase_if(said, IsInvisible);
    const bool has_number = numbers_ != nullptr && std::ranges::any_of(said, IsDecimalDigit);
    if (has_number) said = numbers_->Apply(said);
    if (rules_.strip_punctuation) said = WithoutPunctuation(said);
    std::vector<std::string> words;
    ForEachRun(said, [&](std::u32string_view run) {
      size_t begin = 0;
      for (const size_t end : has_number ? FindWordEnds(run) : std::vector{run.size()}) {
        const std::string word = change_case_(EncodeUtf8(run.substr(begin, end - begin)));
        words.push_back(rules_.compose_unicode ? Composed(word) : word);
        begin = end;
      }
    });
    return words;
  }

  static void Append(const TypedWord& part, TypedWord& whole) {
    if (whole.typed.empty()) {
      whole.follows_space = part.follows_space;
    } else if (part.follows_space) {
      whole.typed += ' ';
    }
    whole.typed += part.typed;
  }

  void Add(TypedWord word, bool opens) {
    if (!word.words.empty()) {
      Append(word, prefix_);
      prefix_.words = std::move(word.words);
      result_.push_back(std::exchange(prefix_, {}));
      return;
    }
    // A dash after the end of a sentence belongs to the next.
    const bool follows_stop =
        word.follows_space && !result_.empty() &&
        std::string_view(".!?").find(result_.back().typed.back()) != std::string_view::npos &&
        (word.typed == "-" || word.typed == "–" || word.typed == "—");
    Append(word, opens || follows_stop || result_.empty() || !prefix_.typed.empty()
                     ? prefix_
                     : result_.back());
  }

  const TextRules& rules_;
  std::string language_;
  std::function<std::string(std::string_view)> change_case_;
  std::u32string text_;
  std::vector<bool> in_note_;
  const NumberSpeller* numbers_;
  TypedWord prefix_;  // What is not said, and will start the next word.
  std::vector<TypedWord> result_;
};

}  // namespace

void TextRules::Register(Options& options) {
  options.Add("compose-unicode", &compose_unicode,
              "Join accents to their letters (Unicode's form C) and drop invisible characters.");
  options.Add("letter-case", &letter_case,
              "Letter case of the normalised text: lower, upper, keep, or auto for upper if all "
              "the transcripts are in capitals and otherwise lower.");
  options.Add("strip-punctuation", &strip_punctuation,
              "Drop punctuation, and notes in [] or <>. Apostrophes within words stay.");
  options.Add("language", &language, kLanguageOptionHelp);
}

void TextRules::Check() const { CanonicalLanguage(language); }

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
  copy.language = CanonicalLanguage(language);
  Options options;
  copy.Register(options);
  WriteVersionedConfig(model_dir + "/text.conf", kFormatVersion, options);
}

TextRules TextRules::Over(const TextRules& stored, const Options& parsed) const {
  TextRules rules = stored;
  if (parsed.WasSet("compose-unicode")) rules.compose_unicode = compose_unicode;
  if (parsed.WasSet("letter-case")) rules.letter_case = letter_case;
  if (parsed.WasSet("strip-punctuation")) rules.strip_punctuation = strip_punctuation;
  if (parsed.WasSet("language")) rules.language = language;
  return rules;
}

std::string TextRules::Apply(std::string_view text) const {
  std::string result;
  for (const TypedWord& typed : Split(text)) {
    for (const std::string& word : typed.words)
      result.append(result.empty() ? "" : " ").append(word);
  }
  return result;
}

std::string TextRules::WithCase(std::string_view word) const {
  return MakeCaseChanger(CaseOf(*this), CanonicalLanguage(language))(word);
}

std::vector<TypedWord> TextRules::Split(std::string_view text) const {
  return Splitter(*this, text).Split();
}

}  // namespace hearken
