#pragma once
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "decoder/compact-graph.h"
#include "io/symbol-table.h"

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
class Hotwords {
 public:
  Hotwords(const CompactGraph& graph, std::span<const HotPhrase> phrases, const Speller& spell);

  // Words that the lexicon lacks have the ids from graph.word_limit() up to this.
  int32_t word_limit() const;

  // For any id, the graph's too.
  std::string_view Word(int32_t word) const;
};

}  // namespace hearken
