#include "recognizer/transcript.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/strings.h"
#include "text/text-breaks.h"

namespace hearken {
namespace {

// A byte that is not UTF-8 becomes the replacement character.
std::string JsonString(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const int length = Utf8CharacterLength(text);
    const auto first = static_cast<unsigned char>(text[0]);
    if (first < ' ' || length == 0) {
      quoted += fmt::format("\\u{:04x}", first < ' ' ? first : 0xfffd);
    } else {
      if (first == '"' || first == '\\') quoted += '\\';
      quoted += text.substr(0, length);
    }
    text.remove_prefix(std::max(length, 1));
  }
  return quoted + '"';
}

template <typename Item, typename Format>
std::string JsonArray(const std::vector<Item>& items, Format format) {
  std::string text = "[";
  for (const Item& item : items) text += (text.size() > 1 ? ", " : "") + format(item);
  return text + ']';
}

// A key must stay one field of its line.
std::string Field(std::string key) {
  std::ranges::replace_if(key, IsSpace, '_');
  return key;
}

std::string Line(const std::string& key, std::string_view text) {
  return fmt::format("{}{}{}\n", Field(key), text.empty() ? "" : " ", text);
}

}  // namespace

std::string Transcript::Text() const {
  std::string text;
  for (const Word& word : words)
    text.append(text.empty() || !word.follows_space ? "" : " ").append(word.text);
  return text;
}

void Transcript::JoinUnspacedWords() {
  for (size_t i = 1; i < words.size(); ++i) {
    words[i].follows_space = !IsWrittenJoined(words[i - 1].text, words[i].text);
  }
}

std::string FormatTextLines(const std::string& key, const Transcript& transcript) {
  if (transcript.alternatives.empty()) return Line(key, transcript.Text());
  std::string lines;
  for (size_t i = 0; i < transcript.alternatives.size(); ++i) {
    lines += Line(fmt::format("{}-{}", key, i + 1), transcript.alternatives[i].text);
  }
  return lines;
}

std::string FormatCtm(const std::string& key, const Transcript& transcript) {
  std::string lines;
  for (const Transcript::Word& word : transcript.words) {
    // A typed word may hold a space, as in "« oui »", and must stay one field.
    const std::string text = fmt::format("{}", fmt::join(SplitWords(word.text), "\u00A0"));
    lines += fmt::format("{} 1 {:.3f} {:.3f} {} {:.2f}\n", Field(key), word.start,
                         word.end - word.start, text, word.confidence);
  }
  return lines;
}

std::string FormatJsonLine(const std::string& key, const Transcript& transcript) {
  const auto format_word = [](const Transcript::Word& word) {
    return fmt::format(R"({{"word": {}, "start": {:.3f}, "end": {:.3f}, "confidence": {:.3f}}})",
                       JsonString(word.text), word.start, word.end, word.confidence);
  };
  const auto format_alternative = [](const Transcript::Alternative& other) {
    return fmt::format(R"({{"text": {}, "acoustic_cost": {:.4f}, "graph_cost": {:.4f}}})",
                       JsonString(other.text), other.acoustic_cost, other.graph_cost);
  };
  std::string line =
      fmt::format(R"({{"key": {}, "text": {}, "words": {})", JsonString(key),
                  JsonString(transcript.Text()), JsonArray(transcript.words, format_word));
  if (!transcript.units.empty()) {
    line += R"(, "units": )" + JsonArray(transcript.units, format_word);
  }
  if (transcript.duration > 0) line += fmt::format(R"(, "duration": {:.3f})", transcript.duration);
  if (!transcript.alternatives.empty()) {
    line += R"(, "alternatives": )" + JsonArray(transcript.alternatives, format_alternative);
  }
  return line + "}\n";
}

}  // namespace hearken
