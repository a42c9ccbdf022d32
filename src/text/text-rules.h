#pragma once
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/options.h"

namespace hearken {

inline constexpr std::string_view kLanguageOptionHelp =
    "The language, as a code such as en or tr. It sets the rules of letter case, and digits are "
    "spelled out in it.";

// A word as it was typed, with its punctuation, and the words of a model that it becomes.
struct TypedWord {
  std::string typed;
  bool follows_space = true;
  std::vector<std::string> words = {};
};

enum class CaseRule { kAuto, kLower, kUpper, kKeep };
constexpr std::string_view EnumNames(CaseRule) { return "auto lower upper keep"; }

// How typed text becomes the words of a model. docs/text.md states the rules.
struct TextRules {
  bool compose_unicode = true;
  CaseRule letter_case = CaseRule::kAuto;  // See SpeechCorpus::rules for auto.
  bool strip_punctuation = true;
  std::string language = {};  // A code such as "tr", or empty.

  // Optional, and not stored: whether a model has this word as it is, such as "U.S." or "<unk>".
  // Only its letter case is then changed.
  std::function<bool(std::string_view word)> is_model_word = {};

  void Register(Options& options);
  void Check() const;  // Throws UsageError.

  // text.conf in a model directory. Nothing if there is none, as in a recipe's model.
  static std::optional<TextRules> Read(const std::string& model_dir);
  void Write(const std::string& model_dir) const;

  // These rules where `parsed` was given them, and otherwise those of `stored`.
  TextRules Over(const TextRules& stored, const Options& parsed) const;

  // Words with one space between them. Here auto is taken as keep. `text` must be UTF-8.
  std::string Apply(std::string_view text) const;

  // The word with only its letter case changed.
  std::string WithCase(std::string_view word) const;

  // The same words, with their sources. Punctuation and notes that stand apart join a neighbour.
  std::vector<TypedWord> Split(std::string_view text) const;
};

}  // namespace hearken
