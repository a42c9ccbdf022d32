#include "commands/train/dictionary.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <set>

#include "base/strings.h"
#include "io/files.h"
#include "io/output.h"
#include "lexicon/lexicon.h"
#include "lexicon/token-file.h"
#include "text/text-breaks.h"
#include "text/words.h"

namespace hearken {
namespace {

std::vector<std::string> Characters(std::string_view word) {
  if (IsMarker(word)) return {std::string(word)};
  std::vector<std::string> characters;
  for (; !word.empty(); word.remove_prefix(characters.back().size())) {
    characters.emplace_back(word.substr(0, Utf8CharacterLength(word)));
  }
  return characters;
}

}  // namespace

PronunciationList ReadPronunciations(const std::string& path) {
  if (path.empty()) return {};
  LineReader reader(Input::FromPath(path));
  const Lexicon lexicon =
      ReadLexicon(reader, {.has_probabilities = std::filesystem::path(path).stem() == "lexiconp"});
  // Training takes a word's first pronunciation, which should be its likeliest.
  std::vector<int> entries(lexicon.entries.size());
  std::iota(entries.begin(), entries.end(), 0);
  std::ranges::stable_sort(entries, {}, [&](int entry) { return lexicon.entries.costs[entry]; });
  PronunciationList list;
  for (const int entry : entries) {
    std::vector<std::string>& units =
        list.emplace_back(lexicon.words.Symbol(lexicon.entries.words[entry]), 0).second;
    for (const int32_t unit : lexicon.entries.units[entry])
      units.push_back(lexicon.units.Symbol(unit));
  }
  return list;
}

void AddPronunciationsOf(const Pronouncer& pronouncer, const TokenList& tokens,
                         PronunciationList& list) {
  std::set<std::string> words;
  std::set<std::string> phones;
  for (const auto& [word, units] : list) {
    words.insert(Folded(word));
    phones.insert(units.begin(), units.end());
  }
  const auto is_new = [&](const std::string& phone) { return !tokens.units().Find(phone); };
  if (2 * std::ranges::count_if(phones, is_new) > std::ssize(phones)) return;
  for (const std::string& word : pronouncer.ListWords()) {
    if (words.contains(Folded(word))) continue;
    for (const Spelling& spelling : pronouncer.Pronounce(word)) {
      std::vector<std::string>& units = list.emplace_back(word, 0).second;
      for (const int32_t unit : spelling) units.push_back(tokens.UnitName(unit));
    }
  }
}

Dictionary::Dictionary(const PronunciationList& lexicon, const TextRules& rules) {
  if (lexicon.empty()) return;
  TextRules with_punctuation = rules;
  with_punctuation.strip_punctuation = false;
  // A word such as 'EM or A. must not lend its sound to EM or A, if those are listed too.
  Entries stripped;
  for (const auto& [typed, units] : lexicon) {
    const std::string word = rules.Apply(typed);
    if (SplitWords(word).size() > 1) split_by_rules_[rules.WithCase(typed)].push_back(units);
    if (SplitWords(word).size() != 1 || IsReservedWord(word)) continue;
    std::vector<Units>& known =
        (word == with_punctuation.Apply(typed) ? pronunciations_ : stripped)[word];
    if (std::ranges::count(known, units) == 0) known.push_back(units);
  }
  pronunciations_.merge(stripped);
  if (pronunciations_.empty()) throw Error("the lexicon has no words; write 'word unit...' lines");
}

std::string_view Dictionary::FindUnknownWord(std::string_view text) const {
  for (const std::string_view word : SplitWords(text)) {
    const bool spelled = !IsReservedWord(word) && word != kBlankSymbol && word != kSpaceToken;
    if (has_characters() ? !spelled : !pronunciations_.contains(word)) return word;
  }
  return {};
}

int32_t Dictionary::AddUnit(std::string_view name) {
  if (!units_.Find(name)) units_.Add(name, units_.size() + 1);
  return units_.Find(name).value_or(0);
}

std::vector<int32_t> Dictionary::Label(std::string_view text) {
  Entries& entries = has_characters() ? spellings_ : pronunciations_;
  std::vector<int32_t> labels;
  std::string_view previous;
  for (const std::string_view word : SplitWords(text)) {
    if (has_characters()) {
      if (!entries.contains(word)) entries[std::string(word)] = {Characters(word)};
      // Even a corpus of single words gets the unit, so that no letter is taken for a word.
      const int32_t space = AddUnit(kSpaceToken);
      if (!labels.empty() && !IsWrittenJoined(previous, word)) labels.push_back(space);
      previous = word;
    }
    for (const std::string& unit : entries.find(word)->second[0]) labels.push_back(AddUnit(unit));
  }
  return labels;
}

void Dictionary::KeepUnitsOf(const TokenList& tokens, bool are_letters) {
  if (tokens.has_word_pieces() || are_letters != has_characters()) return;
  for (int32_t unit = 1; unit < tokens.size(); ++unit) {
    if (unit != tokens.separator()) AddUnit(tokens.UnitName(unit));
  }
}

bool Dictionary::Adopt(const std::string& word) {
  const auto has_units = [&](const Units& units) {
    return std::ranges::all_of(
        units, [&](const std::string& name) { return units_.Find(name).has_value(); });
  };
  if (has_characters()) return !IsMarker(word) && has_units(Characters(word));
  pronunciations_.insert(split_by_rules_.extract(word));
  const auto found = pronunciations_.find(word);
  return found != pronunciations_.end() && std::ranges::any_of(found->second, has_units);
}

Dictionary::Entries Dictionary::UsableEntries() const {
  const auto is_unit = [&](const std::string& name) { return units_.Find(name).has_value(); };
  Entries usable;
  for (const auto& [word, ways] : pronunciations_) {
    for (const Units& units : ways) {
      if (std::ranges::all_of(units, is_unit)) usable[word].push_back(units);
    }
  }
  return usable;
}

std::vector<std::string> Dictionary::ListWords() const {
  std::vector<std::string> words;
  for (const auto& [word, ways] : UsableEntries()) words.push_back(word);
  return words;
}

void Dictionary::Write(const std::string& directory) const {
  std::string text;
  for (const auto& [word, ways] : has_characters() ? spellings_ : UsableEntries()) {
    for (const Units& units : ways) text += fmt::format("{} {}\n", word, fmt::join(units, " "));
  }
  MakeDirectories(directory);
  WriteFile(directory + "/lexicon.txt", text);
  units_.Write(directory + "/units.txt");
}

std::vector<int32_t> MatchUnits(const SymbolTable& units, const TokenList& tokens) {
  std::vector<int32_t> sources{0};
  for (int32_t unit = 1; unit <= units.size(); ++unit) {
    const std::string& name = units.Symbol(unit);
    const bool is_space = name == kSpaceToken && tokens.separator() != 0;
    sources.push_back(is_space ? tokens.separator() : tokens.units().Find(name).value_or(-1));
  }
  return sources;
}

Nnet RemapOutputs(Nnet network, std::span<const int32_t> sources) {
  const size_t count = network.layers.size();
  if (count < 2 || network.layers[count - 2].type != LayerType::kAffine ||
      network.layers[count - 1].type != LayerType::kSoftmax) {
    throw Error(
        "its network does not end in an affine layer and a softmax, so its units are fixed");
  }
  LayerSpec& affine = network.layers[count - 2];
  std::vector<float>& parameters = network.parameters;
  const std::vector<float> old(parameters.end() - affine.ParameterCount(), parameters.end());
  parameters.resize(parameters.size() - old.size());
  const size_t width = affine.input_dim;
  const std::span<const float> old_biases = std::span(old).last(affine.output_dim);
  // A new unit starts with no weights, and with the least of the biases.
  for (const int32_t source : sources) {
    for (size_t i = 0; i < width; ++i)
      parameters.push_back(source < 0 ? 0 : old[source * width + i]);
  }
  for (const int32_t source : sources) {
    parameters.push_back(source < 0 ? std::ranges::min(old_biases) : old_biases[source]);
  }
  affine.output_dim = static_cast<int>(sources.size());
  network.layers.back().input_dim = network.layers.back().output_dim = affine.output_dim;
  network.accumulators.clear();
  for (LayerSpec& layer : network.layers) layer.has_accumulators = false;
  return network;
}

}  // namespace hearken
