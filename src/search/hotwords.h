#pragma once
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/ragged.h"
#include "graph/compact/compact-graph.h"
#include "text/symbol-table.h"

namespace hearken {

struct HotPhrase {
  std::vector<std::string> words;
  float boost = 0;  // Taken off the graph cost each time the whole phrase is said; at least 0.
};

// The units of a word that the graph's lexicon lacks, without separators. It throws Error if the
// word cannot be spelled.
using Speller = std::function<std::vector<int32_t>(std::string_view word)>;

// Phrases to favour, prepared for one graph, which must outlive them. Threads may share them.
//
// A word that the language model lacks costs what its rare words do, and can be said only as part
// of its phrase. A grammar has no place for such a word, which is then an Error.
//
// The phrases form a prefix tree, which the search may enter wherever a word begins and can leave
// only at the end of a phrase. The boost is advanced on the way in, so that it survives pruning,
// and a partial match keeps none of it, since its path dies.
class Hotwords {
 public:
  Hotwords(const CompactGraph& graph, std::span<const HotPhrase> phrases, const Speller& spell);

  // Words that the lexicon lacks have the ids from graph.word_limit() up to this.
  int32_t word_limit() const { return graph_.word_limit() + new_words_.size(); }

  // For any id, the graph's too.
  std::string_view Word(int32_t word) const;

  // The rest is for searches.
  std::span<const int32_t> NewSpelling(int32_t word) const {
    return new_spellings_[word - graph_.word_limit()];
  }

  struct Arc {
    int32_t unit = 0;
    float cost = 0;
    uint32_t first_arc = 0;  // Those that follow, in order of unit; none at the end of a phrase.
    uint32_t arc_count = 0;
    float least_cost = 0;  // Of those, or 0 if that is less.
    // Of a word's last unit. The graph's cost for that word is added to the arc's.
    int32_t word = 0;
    const compact::Spelling* spelling = nullptr;  // Null if the language model lacks the word.
  };

  // The first has no unit, and leads to the beginnings of all phrases.
  std::span<const Arc> arcs() const { return arcs_; }

 private:
  class Builder;

  const CompactGraph& graph_;
  SymbolTable new_words_;
  Ragged<int32_t> new_spellings_;
  std::vector<Arc> arcs_;
};

}  // namespace hearken
