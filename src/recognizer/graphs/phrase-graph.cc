#include "recognizer/graphs/phrase-graph.h"

#include <algorithm>
#include <cmath>

#include "base/strings.h"
#include "lexicon/token-lexicon.h"
#include "recognizer/graphs/graph-build.h"
#include "recognizer/graphs/unigram-arpa.h"
#include "text/words.h"

namespace hearken {
namespace {

// The model's lexicon.txt may be large, and seldom has a word that its graph lacks.
Pronouncer FindPronouncer(const GraphDirectory& base, const std::string& language,
                          const std::vector<std::string>& words) {
  Pronouncer own(base, "", language);
  const std::string model = ModelOfGraph(base.directory());
  const auto is_unknown = [&](const std::string& word) { return own.Pronounce(word).empty(); };
  if (model.empty() || own.units_spell() || std::ranges::none_of(words, is_unknown)) return own;
  return {base, FindModelLexicon(model), language};
}

}  // namespace

Error NoPronunciation(const PhraseList& phrases, const std::vector<std::string>& words) {
  return Error(
      "{}: the model has no pronunciation for {}; write each as it is said, or add it to the "
      "lexicon",
      phrases.name, NameSome({words.begin(), words.end()}));
}

GraphDirectory BuildPhraseGraph(const GraphDirectory& base, const PhraseList& phrases,
                                std::vector<std::string>& skipped) {
  using enum PhraseList::Allows;
  const TextRules rules = base.FindRules();
  LineReader reader(Input::FromBytes(phrases.text, phrases.name));
  const WordGrammar sentences = ReadPhraseList(reader, std::bind_front(&TextRules::Apply, &rules));
  std::vector<std::string> words;
  for (int32_t id = 1; id < sentences.words.size(); ++id)
    words.push_back(sentences.words.Symbol(id));
  const Pronouncer pronouncer = FindPronouncer(base, rules.language, words);
  std::erase_if(words, [&](const std::string& word) {
    const bool is_unknown = pronouncer.Pronounce(word).empty();
    if (is_unknown) skipped.push_back(word);
    return is_unknown;
  });
  if (words.empty()) throw NoPronunciation(phrases, skipped);
  const TokenList& tokens = base.tokens();
  const Lexicon lexicon =
      MakeLexicon(tokens, words, std::bind_front(&Pronouncer::Pronounce, &pronouncer));

  CompactGraphOptions build;
  if (tokens.separator() != 0) build.separator = tokens.UnitName(tokens.separator());
  build.separator_required =
      base.graph().separator() != compact::Separator::kOptional && !AreOftenUnspaced(words);
  GraphSettings settings = base.settings().lexicon_free ? GraphSettings() : base.settings();
  settings.calibration = base.settings().calibration;
  settings.language = rules.language;
  settings.unknown_words = phrases.allows == kWordsAndOthers;
  const auto compile = [&](auto& grammar) {
    std::string bytes;
    Output output = Output::ToBytes(bytes);
    WithContext(phrases.name, [&] { WriteCompactGraph(lexicon, grammar, build, output); });
    output.Close();
    return GraphDirectory(base, FileImage(phrases.name, std::move(bytes)), settings);
  };
  if (phrases.allows == kSentences) return compile(sentences);
  const double log_probability = -std::log10(static_cast<double>(words.size()));
  LineReader unigrams(Input::FromBytes(MakeUnigramArpa(words, log_probability), phrases.name));
  GraphDirectory loop = compile(unigrams);
  if (phrases.allows == kWords || loop.CanSpellUnknownWords()) return loop;
  const WordGrammar closed = MakeWordLoop(words);
  return compile(closed);
}

}  // namespace hearken
