#pragma once
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lexicon/token-list.h"
#include "model/lstm/nnet.h"
#include "recognizer/graphs/pronouncer.h"
#include "text/text-rules.h"

namespace hearken {

// Words as they are listed, each with the names of the units of one pronunciation.
using PronunciationList = std::vector<std::pair<std::string, std::vector<std::string>>>;

// None for an empty path.
PronunciationList ReadPronunciations(const std::string& path);

// Adds a model's pronunciations for the words that the list lacks, unless it has other phones.
void AddPronunciationsOf(const Pronouncer& pronouncer, const TokenList& tokens,
                         PronunciationList& list);

// Turns a corpus's words into units: their characters, or a lexicon's pronunciations.
class Dictionary {
 public:
  // An empty `lexicon` stands for characters. The rules are applied to a lexicon's words.
  Dictionary(const PronunciationList& lexicon, const TextRules& rules);

  bool has_characters() const { return pronunciations_.empty(); }

  // The first word of the text that has no units; empty if all have.
  std::string_view FindUnknownWord(std::string_view text) const;

  // Numbers the units as it meets them, from 1. Every word must be known.
  std::vector<int32_t> Label(std::string_view text);

  // Adds another model's units, if they are of the same kind.
  void KeepUnitsOf(const TokenList& tokens, bool are_letters);

  // Whether the word can be spelled with the units so far. If the text rules would split it, as
  // they do "x-ray", it is listed from now on.
  bool Adopt(const std::string& word);

  const SymbolTable& units() const { return units_; }

  // The lexicon's words that can be pronounced with those units; none for characters.
  std::vector<std::string> ListWords() const;

  // units.txt, and lexicon.txt with those words and the words that have been labelled.
  void Write(const std::string& directory) const;

 private:
  using Units = std::vector<std::string>;
  using Entries = std::map<std::string, std::vector<Units>, std::less<>>;

  int32_t AddUnit(std::string_view name);
  Entries UsableEntries() const;

  Entries pronunciations_;
  Entries split_by_rules_;
  Entries spellings_;
  SymbolTable units_;
};

// The blank's unit, then for each of `units` that of the same name in `tokens`, or -1.
std::vector<int32_t> MatchUnits(const SymbolTable& units, const TokenList& tokens);

// Gives the network an output for each of `sources`: a copy of that old one, or for -1 a new one.
Nnet RemapOutputs(Nnet network, std::span<const int32_t> sources);

}  // namespace hearken
