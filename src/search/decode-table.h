#pragma once
#include <cstdint>
#include <string>

#include "base/options.h"
#include "lattice/determinize.h"
#include "lattice/path-writer.h"
#include "search/search-options.h"

namespace hearken {

// The defaults are those of Eesen's decode-faster.
struct DecodeOptions {
  SearchOptions search;
  bool allow_partial = true;

  // Only with search.keep_lattice.
  bool determinize_lattice = true;
  bool word_determinize = true;
  bool align_words = true;
  bool minimize = false;
  float delta = DeterminizeOptions().delta;
  int64_t max_mem = DeterminizeOptions().max_mem;

  // The defaults of Eesen's latgen-faster.
  static DecodeOptions ForLattices();

  void Register(Options& options);

  // Throws UsageError.
  void Check() const;
};

// Decodes each matrix of the table `scores` with the FstGraph or CompactGraph named `graph`.
// `lattices` is a table specifier, or empty. An utterance that cannot be decoded is named and
// skipped.
void DecodeTable(const DecodeOptions& options, const std::string& graph, const std::string& scores,
                 const PathOutputs& paths, const std::string& lattices);

}  // namespace hearken
