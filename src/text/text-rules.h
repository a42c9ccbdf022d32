#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "base/options.h"

namespace hearken {

// How typed text becomes the words of a model. docs/your-own-corpus.md states the rules.
struct TextRules {
  bool compose_unicode = true;
  std::string letter_case = "auto";  // Or lower, upper or keep. See SpeechCorpus::rules for auto.
  bool strip_punctuation = true;

  void Register(Options& options);
  void Check() const;  // Throws UsageError.

  // text.conf in a model directory. Nothing if there is none, as in a recipe's model.
  static std::optional<TextRules> Read(const std::string& model_dir);
  void Write(const std::string& model_dir) const;

  // These rules where `parsed` was given them, and otherwise those of `stored`.
  TextRules Over(const TextRules& stored, const Options& parsed) const;

  // Words with one space between them. Here auto is taken as keep. `text` must be UTF-8.
  std::string Apply(std::string_view text) const;
};

// Whether the text holds a digit or a sign such as $ or %, which does not spell what was said.
bool HasDigitOrSign(std::string_view text);

}  // namespace hearken
