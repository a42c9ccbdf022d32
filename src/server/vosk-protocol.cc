#include "server/vosk-protocol.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/strings.h"
#include "server/json.h"

namespace hearken {
namespace {

constexpr std::string_view kUnknown = "[unk]";
constexpr int kMostAlternatives = 100;

// Some clients send numbers as text.
int ReadNumber(const std::string& name, const Json& value, int most) {
  const double number = value.is_number() ? value.get<double>()
                        : value.is_string()
                            ? ParseNumber<double>(value.get<std::string>()).value_or(-1)
                            : -1;
  if (!(number >= 0 && number <= most)) throw Error("{} must be a number from 0 to {}", name, most);
  return static_cast<int>(std::lround(number));
}

bool ReadFlag(const std::string& name, const Json& value) {
  if (!value.is_boolean() && !value.is_number()) throw Error("{} must be true or false", name);
  return value.is_boolean() ? value.get<bool>() : value.get<double>() != 0;
}

std::vector<std::string> ReadList(const std::string& name, const Json& value,
                                  const ServerOptions& limits) {
  std::vector<std::string> list;
  if (value.is_null()) return list;
  if (!value.is_array() || !std::all_of(value.begin(), value.end(), std::mem_fn(&Json::is_string)))
    throw Error("{} must be a list of strings", name);
  size_t bytes = 0;
  for (const Json& item : value) {
    std::string& line = list.emplace_back(item.get<std::string>());
    std::ranges::replace_if(line, IsSpace, ' ');
    bytes += line.size();
    if (Trim(line).empty()) list.pop_back();
  }
  limits.RequireFewPhrases(list.size(), bytes);
  return list;
}

// As in Vosk, keys that it does not know are passed over.
void ReadConfig(const Json& json, const ServerOptions& limits, VoskConfig& config) {
  constexpr int kAnyRate = 1000000;
  if (!json.is_object()) throw Error("config must be an object");
  if (json.contains("phrases") || json.contains("phrase_list"))
    config.phrases = config.phrase_list = {};
  for (const auto& [name, value] : json.items()) {
    if (name == "model") throw Error("a client cannot choose the model; leave it out of config");
    if (name == "sample_rate")
      config.sample_rate = LiveStream::CheckRate(ReadNumber(name, value, kAnyRate));
    if (name == "endpoint_silence") {
      config.endpoint_silence = value.is_number() ? value.get<double>() : -1;
      LiveOptions{*config.endpoint_silence}.Check();
    }
    if (name == "words") config.words = ReadFlag(name, value);
    if (name == "partial_words") config.partial_words = ReadFlag(name, value);
    if (name == "max_alternatives")
      config.max_alternatives = ReadNumber(name, value, kMostAlternatives);
    if (name == "phrase_list") config.phrase_list = ReadList(name, value, limits);
    if (name == "phrases") config.phrases = ReadList(name, value, limits);
    if (name == "hotwords") config.hotwords = ReadList(name, value, limits);
  }
  if (!config.phrases.empty() && !config.phrase_list.empty())
    throw Error("give only one of phrases and phrase_list");
}

std::string Lines(const std::vector<std::string>& list) {
  std::string lines;
  for (const std::string& line : list) lines += line + '\n';
  return lines;
}

// Vosk makes a bigram model of the list, so its words may come in any order, and its phrases are
// only likelier. Speech outside the list is forced into it, unless "[unk]" is listed.
// Returns the phrases as hotwords.
std::string TakePhraseList(const std::vector<std::string>& list, SearchRequest& request) {
  using enum PhraseList::Allows;
  PhraseList words{"phrase_list", "", kWords};
  std::string favoured;
  for (const std::string& phrase : list) {
    std::vector<std::string_view> parts = SplitWords(phrase);
    if (std::erase(parts, kUnknown) > 0) words.allows = kWordsAndOthers;
    words.text += fmt::format("{}\n", fmt::join(parts, " "));
    if (parts.size() > 1) favoured += fmt::format("{}:1\n", fmt::join(parts, " "));
  }
  if (Trim(words.text).empty()) throw Error("phrase_list has no word but {}", kUnknown);
  request.phrases = std::move(words);
  request.settings.unknown_name = kUnknown;
  return favoured;
}

Json ListWords(const std::vector<Transcript::Word>& words, bool with_confidence) {
  Json list = Json::array();
  for (const Transcript::Word& word : words) {
    list.push_back(
        {{"word", word.text}, {"start", Thousandths(word.start)}, {"end", Thousandths(word.end)}});
    if (with_confidence) list.back()["conf"] = Thousandths(word.confidence);
  }
  return list;
}

Json DescribePartial(const Transcript& transcript, const VoskConfig& config) {
  Json json{{"partial", transcript.Text()}};
  if (config.partial_words && !transcript.words.empty())
    json["partial_result"] = ListWords(transcript.words, true);
  return json;
}

Json DescribeFinal(const Transcript& transcript, const VoskConfig& config) {
  const bool is_unknown =
      transcript.rejected && transcript.words.empty() && !config.phrase_list.empty();
  const std::string text = is_unknown ? std::string(kUnknown) : transcript.Text();
  const auto sentence = [&](const std::string& said, const std::vector<Transcript::Word>& words) {
    Json json{{"text", said}};
    if (config.words && !words.empty())
      json["result"] = ListWords(words, config.max_alternatives == 0);
    return json;
  };
  if (config.max_alternatives == 0) return sentence(text, transcript.words);
  std::vector<Transcript::Alternative> alternatives = transcript.alternatives;
  if (alternatives.empty()) alternatives.push_back({.text = text, .words = transcript.words});
  Json list = Json::array();
  for (const Transcript::Alternative& other : alternatives) {
    list.push_back(sentence(other.text, other.words));
    list.back()["confidence"] = Thousandths(0 - other.cost);
  }
  return {{"alternatives", list}};
}

}  // namespace

bool VoskConfig::HasSameSearch(const VoskConfig& other) const {
  return std::tie(max_alternatives, phrase_list, phrases, hotwords) ==
         std::tie(other.max_alternatives, other.phrase_list, other.phrases, other.hotwords);
}

SearchRequest VoskConfig::Over(SearchRequest request) const {
  request.settings.alternatives = max_alternatives;
  request.skips_unknown = true;
  if (!phrases.empty()) request.SetPhrases(Lines(phrases));
  if (!phrase_list.empty()) {
    request.SetHotwords(TakePhraseList(phrase_list, request) + Lines(hotwords));
  } else if (!phrases.empty()) {
    request.SetHotwords(Lines(hotwords));
  } else if (!hotwords.empty()) {
    request.AddHotwords(Lines(hotwords));
  }
  return request;
}

VoskCommand ParseVoskMessage(const std::string& message, const ServerOptions& limits,
                             VoskConfig& config) {
  constexpr int kDeepest = 8;
  constexpr int kMostKeys = 100;
  const auto bound = [keys = 0](int depth, Json::parse_event_t event, Json&) mutable {
    keys += event == Json::parse_event_t::key || event == Json::parse_event_t::object_start ? 1 : 0;
    if (depth > kDeepest || keys > kMostKeys)
      throw Error("the message has too many keys or levels");
    return true;
  };
  const Json json = Json::parse(message, bound, false);
  if (json.contains("eof")) return VoskCommand::kEof;
  if (json.contains("reset")) return VoskCommand::kReset;
  if (!json.contains("config"))
    throw Error(
        "a text message must be JSON with config, reset or eof; send audio in binary messages");
  ReadConfig(json["config"], limits, config);
  return VoskCommand::kConfig;
}

std::string VoskReply::Format(const VoskConfig& config) const {
  Json json = is_final ? DescribeFinal(transcript, config) : DescribePartial(transcript, config);
  if (transcript.rejected) json["rejected"] = true;
  if (!skipped.empty()) json["skipped"] = skipped;
  if (!error.empty()) json["error"] = error;
  return ToText(json);
}

}  // namespace hearken
