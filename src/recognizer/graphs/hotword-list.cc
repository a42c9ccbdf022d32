#include "recognizer/graphs/hotword-list.h"

#include <algorithm>
#include <cmath>

#include "base/log.h"
#include "base/strings.h"
#include "lexicon/speller.h"
#include "text/text-breaks.h"
#include "text/words.h"

namespace hearken {
namespace {

// Removes a boost such as ":5" from the end of a line.
std::optional<float> TakeBoost(std::string_view& line) {
  const size_t colon = line.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::optional<float> boost = ParseNumber<float>(Trim(line.substr(colon + 1)));
  if (!boost) return std::nullopt;
  if (!(*boost >= 0 && std::isfinite(*boost))) throw Error("a boost must be at least 0");
  line = line.substr(0, colon);
  return boost;
}

// With no lexicon to hold it to whole words, a short hotword would turn up inside others.
float ShareOfBoost(std::string_view phrase) {
  constexpr float kLetters = 6;
  const float weight = HasUnspacedScript(phrase) ? 2 : 1;
  return std::min(weight * static_cast<float>(DecodeUtf8(Trim(phrase)).size()) / kLetters, 1.0F);
}

Spelling SpellOrThrow(const TokenList& tokens, std::span<const std::string_view> words,
                      const std::string& language) {
  SpelledText spelled = SpellText(tokens, words, language);
  if (!spelled.unknown_word.empty()) {
    throw Error(
        "'{}' is not in the lexicon, and the model's tokens cannot spell it; write it as it "
        "is said, or add it to the lexicon",
        Printable(spelled.unknown_word));
  }
  return std::move(spelled.units);
}

// For a graph whose words are tokens. A bare list of pieces spells a word in several ways.
std::vector<std::vector<std::string>> PhraseTokens(const TokenList& tokens,
                                                   std::span<const std::string_view> words,
                                                   const std::string& language) {
  std::vector<std::vector<Spelling>> spellings;
  for (const std::string_view& word : words) {
    SpellOrThrow(tokens, {&word, 1}, language);
    spellings.push_back(Spell(tokens, ToCase(word, tokens.letter_case(), language)));
  }
  std::vector<std::vector<std::string>> phrases;
  // `choose` gives a word's spelling, by its place.
  const auto add = [&](const auto& choose) {
    std::vector<std::string> names;
    for (size_t i = 0; i < words.size(); ++i) {
      for (const int32_t unit : choose(i)) names.push_back(tokens.UnitName(unit));
      if (tokens.separator() != 0 && i + 1 < words.size())
        names.push_back(tokens.UnitName(tokens.separator()));
    }
    if (std::ranges::count(phrases, names) == 0) phrases.push_back(std::move(names));
  };
  for (size_t way = 0; way < std::ranges::max(spellings, {}, &std::vector<Spelling>::size).size();
       ++way)
    add([&](size_t i) { return spellings[i][std::min(way, spellings[i].size() - 1)]; });
  return phrases;
}

// The graph's words for a phrase as it was typed, in each way that it may be said.
std::vector<std::vector<std::string>> PhraseWords(const GraphDirectory& graph,
                                                  const TextRules& rules, std::string_view phrase) {
  const std::string text = rules.Apply(phrase);
  const std::vector<std::string_view> normal = SplitWords(text);
  if (normal.empty()) throw Error("there is no word before the boost");
  if (graph.settings().lexicon_free) return PhraseTokens(graph.tokens(), normal, rules.language);
  std::vector<std::string> words;
  for (const std::string_view& word : normal) {
    const std::optional<int32_t> id = graph.FindWord(word, rules.language);
    words.emplace_back(id ? graph.graph().Word(*id) : word);
    // Tried here, where an error can name the line.
    if (!std::isfinite(graph.graph().new_word_cost()) && !(id && graph.graph().HasArcs(*id))) {
      throw Error("the hotword '{}' is not in the grammar of {}; add it there",
                  Printable(words.back()), graph.graph().name());
    }
    if (!id) SpellOrThrow(graph.tokens(), {&word, 1}, rules.language);
  }
  return {words};
}

}  // namespace

Hotwords ReadHotwords(const GraphDirectory& graph, const DecoderSettings& settings,
                      LineReader& reader, std::vector<std::string>* skipped) {
  const TextRules rules = graph.FindRules();
  std::vector<HotPhrase> phrases;
  while (reader.Next()) {
    try {
      std::string_view line = reader.line();
      const std::optional<float> own = TakeBoost(line);
      const float boost = own.value_or(settings.hotword_boost *
                                       (settings.boosts_by_length ? ShareOfBoost(line) : 1));
      for (std::vector<std::string>& words : PhraseWords(graph, rules, line))
        phrases.push_back({std::move(words), boost / settings.lm_weight});
    } catch (Error& error) {
      error.AddContext(reader.Where());
      if (skipped == nullptr) throw;
      skipped->emplace_back(reader.line());
    }
  }
  if (phrases.empty()) LogWarning("{} lists no hotwords", reader.name());
  return WithContext(reader.name(), [&] {
    return Hotwords(graph.graph(), phrases, [&](std::string_view word) {
      return SpellOrThrow(graph.tokens(), {&word, 1}, rules.language);
    });
  });
}

std::optional<Hotwords> ReadHotwords(const GraphDirectory& graph, const DecoderSettings& settings) {
  if (settings.hotwords.empty()) return std::nullopt;
  LineReader reader(Input::FromPath(settings.hotwords));
  return ReadHotwords(graph, settings, reader);
}

}  // namespace hearken
