#include "recognizer/transcript.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <tuple>

#include "base/strings.h"
#include "text/text-breaks.h"

namespace hearken {
namespace {

using Json = nlohmann::ordered_json;

double Rounded(double value, double parts) { return std::round(value * parts) / parts; }

Json ToJson(const std::vector<Transcript::Word>& words) {
  Json list = Json::array();
  for (const Transcript::Word& word : words) {
    list.push_back({{"word", word.text},
                    {"start", Rounded(word.start, 1e3)},
                    {"end", Rounded(word.end, 1e3)},
                    {"confidence", Rounded(word.confidence, 1e3)}});
  }
  return list;
}

// With a space after each colon and comma. Bytes that are not UTF-8 become U+FFFD.
std::string ToLine(const Json& json) {
  std::string line;
  for (const char c : json.dump(0, ' ', false, Json::error_handler_t::replace)) {
    if (c != '\n') {
      line += c;
    } else if (line.back() == ',') {
      line += ' ';
    }
  }
  return line + '\n';
}

// A key must stay one field of its line.
std::string Field(std::string key) {
  std::ranges::replace_if(key, IsSpace, '_');
  return key;
}

std::string Line(const std::string& key, std::string_view text) {
  return fmt::format("{}{}{}\n", Field(key), text.empty() ? "" : " ", text);
}

void AddFields(const Transcript& transcript, Json& json) {
  json["words"] = ToJson(transcript.words);
  if (!transcript.units.empty()) json["units"] = ToJson(transcript.units);
  if (transcript.rejected) json["rejected"] = true;
  if (transcript.duration > 0) json["duration"] = Rounded(transcript.duration, 1e3);
  for (const Transcript::Alternative& other : transcript.alternatives) {
    json["alternatives"].push_back({{"text", other.text},
                                    {"acoustic_cost", Rounded(other.acoustic_cost, 1e4)},
                                    {"graph_cost", Rounded(other.graph_cost, 1e4)}});
  }
}

void Append(Transcript::Word word, std::vector<Transcript::Word>& words) {
  if (!words.empty()) word.follows_space = !IsWrittenJoined(words.back().text, word.text);
  words.push_back(std::move(word));
}

using Alternatives = std::vector<Transcript::Alternative>;

// The cheapest pairs of one earlier and one later sentence.
Alternatives Combine(Alternatives earlier, const Alternatives& later, size_t most) {
  if (earlier.empty()) earlier.emplace_back();
  std::vector<std::tuple<double, size_t, size_t>> pairs;
  for (size_t i = 0; i < earlier.size(); ++i) {
    for (size_t j = 0; j < later.size() && (i + 1) * (j + 1) <= most; ++j)
      pairs.emplace_back(earlier[i].cost + later[j].cost, i, j);
  }
  std::ranges::sort(pairs);
  pairs.resize(std::min(pairs.size(), most));
  std::vector<int> uses(earlier.size());
  for (const auto& [cost, i, j] : pairs) ++uses[i];
  Alternatives joined;
  for (const auto& [cost, i, j] : pairs) {
    Transcript::Alternative both = --uses[i] > 0 ? earlier[i] : std::move(earlier[i]);
    both.acoustic_cost += later[j].acoustic_cost;
    both.graph_cost += later[j].graph_cost;
    both.cost = cost;
    for (const Transcript::Word& word : later[j].words) {
      Append(word, both.words);
      both.text.append(both.text.empty() || !both.words.back().follows_space ? "" : " ")
          .append(word.text);
    }
    if (std::ranges::count(joined, both.text, &Transcript::Alternative::text) == 0)
      joined.push_back(std::move(both));
  }
  return joined;
}

}  // namespace

std::string Transcript::Text() const {
  std::string text;
  for (const Word& word : words)
    text.append(text.empty() || !word.follows_space ? "" : " ").append(word.text);
  return text;
}

void Transcript::Extend(Transcript later) {
  for (Word& word : later.words) Append(std::move(word), words);
  most_alternatives = std::max(most_alternatives, later.most_alternatives);
  if (!later.alternatives.empty())
    alternatives =
        Combine(std::move(alternatives), later.alternatives, std::max(most_alternatives, 1));
  duration = std::max(duration, later.duration);
  partial = partial || later.partial;
  rejected = rejected || later.rejected;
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
  Json json{{"key", key}, {"text", transcript.Text()}};
  AddFields(transcript, json);
  return ToLine(json);
}

std::string FormatLiveJsonLine(const Transcript& transcript, bool is_final, bool is_endpoint) {
  Json json{{"text", transcript.Text()}, {"final", is_final}, {"endpoint", is_endpoint}};
  AddFields(transcript, json);
  return ToLine(json);
}

}  // namespace hearken
