#pragma once
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graph/graph-directory.h"
#include "lexicon/speller.h"

namespace hearken {

// A model directory's lexicon.txt; empty if it has none.
std::string FindModelLexicon(const std::string& model_dir);

// Finds the units of words. Threads may share it; the graph must outlive it.
class Pronouncer {
 public:
  // `lexicon` is empty, or names a file of "word unit..." lines.
  Pronouncer(const GraphDirectory& graph, const std::string& lexicon, std::string language);

  // As one more line of the file, unless the model lacks one of the units.
  void AddIfPossible(const std::string& word, std::span<const std::string> units);

  // Those of the file, or else the graph's, or else the word's spelling unless the units are
  // phones. The first two are tried with the word as it is and then in either letter case.
  std::vector<Spelling> Pronounce(std::string_view word) const;

  // Whether the units are letters or word pieces, and not phones.
  bool units_spell() const { return units_spell_; }

  // Those that the file or the graph has.
  std::vector<std::string> ListWords() const;

 private:
  std::vector<Spelling> InGraph(std::string_view word) const;
  std::vector<Spelling> Spelled(std::string_view word) const;
  bool UnitsSpell() const;

  const GraphDirectory& graph_;
  std::string language_;
  std::map<std::string, std::vector<Spelling>> extra_;
  bool units_spell_;
};

}  // namespace hearken
