#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/compact/word-grammar.h"
#include "io/line-reader.h"
#include "io/output.h"
#include "lexicon/lexicon.h"

namespace hearken {

// Gives the lexicon's form of a word of the model, for instance in the other letter case. Of
// n-grams that become the same, the likeliest stays. It is not called for <s> and </s>.
using Respell = std::function<std::string(std::string_view word)>;

struct CompactGraphOptions {
  // The unit between words, such as | or <SPACE>; empty for none. It may be missing at either end
  // of an utterance. If required, words have one or more between them, at no cost. Otherwise it
  // follows Eesen's lexicon: one or none, and either choice costs ln 2.
  std::string separator;
  bool separator_required = true;

  Respell respell;        // Optional.
  int max_order = 0;      // Longer n-grams are left out; 0 for no limit.
  size_t max_memory = 0;  // Bytes; 0 for all that is available.
};

struct CompactGraphReport {
  std::vector<std::string> words_without_spelling;  // Of the model or grammar; left out.
  std::vector<std::string> words_without_cost;      // Of the lexicon; usable only as hotwords.
  int64_t word_count = 0;                           // Those that both have.
  int64_t state_count = 0;
  int64_t arc_count = 0;
  int64_t bytes = 0;

  // Logs all of it.
  void Log(std::string_view graph_name) const;
};

// The words of an ARPA file without <s> and </s>. It reads no further than the unigrams.
std::vector<std::string> ReadArpaVocabulary(LineReader& arpa);

// These write the file that CompactGraph reads; the caller closes `output`. Words and units keep
// the lexicon's ids. They throw Error if the graph would hold no word.
//
// The first logs an estimate of its memory from the ARPA header, and stops there if it cannot fit.
CompactGraphReport WriteCompactGraph(const Lexicon& lexicon, LineReader& arpa,
                                     const CompactGraphOptions& options, Output& output);
CompactGraphReport WriteCompactGraph(const Lexicon& lexicon, const WordGrammar& grammar,
                                     const CompactGraphOptions& options, Output& output);

}  // namespace hearken
