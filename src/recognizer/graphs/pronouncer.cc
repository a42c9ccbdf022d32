#include "recognizer/graphs/pronouncer.h"

#include <algorithm>

#include "io/files.h"
#include "lexicon/token-lexicon.h"
#include "text/words.h"

namespace hearken {

std::string FindModelLexicon(const std::string& model_dir) {
  const std::string path = model_dir + "/lexicon.txt";
  return FileExists(path) ? path : "";
}

Pronouncer::Pronouncer(const GraphDirectory& graph, const std::string& lexicon,
                       std::string language)
    : graph_(graph), language_(std::move(language)), units_spell_(UnitsSpell()) {
  if (lexicon.empty()) return;
  const Lexicon extra = ReadTokenLexicon(graph.tokens(), lexicon);
  for (int entry = 0; entry < extra.entries.size(); ++entry) {
    const std::span<const int32_t> units = extra.entries.units[entry];
    extra_[extra.words.Symbol(extra.entries.words[entry])].emplace_back(units.begin(), units.end());
  }
}

void Pronouncer::AddIfPossible(const std::string& word, std::span<const std::string> units) {
  Spelling spelling;
  for (const std::string& unit : units) {
    const std::optional<int32_t> id = graph_.tokens().units().Find(unit);
    if (!id) return;
    spelling.push_back(*id);
  }
  extra_[word].push_back(std::move(spelling));
}

std::vector<Spelling> Pronouncer::InGraph(std::string_view word) const {
  const CompactGraph& graph = graph_.graph();
  const std::optional<int32_t> id = graph.FindWord(word);
  std::vector<Spelling> spellings;
  if (!id || graph_.settings().lexicon_free) return spellings;
  for (const compact::Spelling& spelling : graph.Spellings(*id)) {
    const std::span<const int32_t> units = graph.Units(spelling);
    spellings.emplace_back(units.begin(), units.end());
  }
  return spellings;
}

std::vector<Spelling> Pronouncer::Spelled(std::string_view word) const {
  return Spell(graph_.tokens(), ToCase(word, graph_.tokens().letter_case(), language_));
}

// Phones are often named with letters, and so seem to spell a few words such as BY. Letters and
// word pieces spell most of the lexicon as it has them.
bool Pronouncer::UnitsSpell() const {
  constexpr int32_t kSample = 200;
  if (graph_.settings().lexicon_free) return true;
  const int32_t limit = graph_.graph().word_limit();
  int votes = 0;
  for (int32_t id = 1; id < limit; id += 1 + limit / kSample) {
    const std::string_view word = graph_.graph().Word(id);
    const std::vector<Spelling> listed = InGraph(word);
    if (IsMarker(word) || listed.empty()) continue;
    votes += std::ranges::find_first_of(listed, Spelled(word)) != listed.end() ? 1 : -1;
  }
  return votes >= 0;
}

std::vector<std::string> Pronouncer::ListWords() const {
  std::vector<std::string> words;
  words.reserve(extra_.size());
  for (const auto& [word, spellings] : extra_) words.push_back(word);
  for (int32_t id = 1; id < graph_.graph().word_limit(); ++id) {
    std::string word(graph_.graph().Word(id));
    if (!extra_.contains(word) && !InGraph(word).empty()) words.push_back(std::move(word));
  }
  return words;
}

std::vector<Spelling> Pronouncer::Pronounce(std::string_view word) const {
  const std::string forms[] = {std::string(word), ToCase(word, LetterCase::kLower, language_),
                               ToCase(word, LetterCase::kUpper, language_),
                               Folded(word, language_)};
  std::vector<Spelling> spellings;
  for (const std::string& form : forms) {
    const auto found = extra_.find(form);
    if (spellings.empty() && found != extra_.end()) spellings = found->second;
  }
  for (const std::string& form : forms) {
    if (spellings.empty()) spellings = InGraph(form);
  }
  if (spellings.empty() && units_spell_) spellings = Spelled(word);
  return spellings;
}

}  // namespace hearken
