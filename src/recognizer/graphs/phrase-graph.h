#pragma once
#include <string>
#include <vector>

#include "graph/graph-directory.h"

namespace hearken {

// Phrases that are given at run time, one on each line.
struct PhraseList {
  enum class Allows {
    kSentences,
    kWords,  // In any order.
    // Other words too, as unknown ones. If the tokens cannot spell those, an utterance that has any
    // is rejected.
    kWordsAndOthers,
  };

  std::string name;  // For messages.
  std::string text;
  Allows allows = Allows::kSentences;
};

// A graph in memory that takes the place of `base`, with its text rules and pronunciations. The
// words that it cannot pronounce are left out, and added to `skipped`. Throws Error if no word is
// left.
GraphDirectory BuildPhraseGraph(const GraphDirectory& base, const PhraseList& phrases,
                                std::vector<std::string>& skipped);

// What to say of those words.
Error NoPronunciation(const PhraseList& phrases, const std::vector<std::string>& words);

}  // namespace hearken
