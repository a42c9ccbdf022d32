#pragma once
#include <string>
#include <vector>

#include "base/options.h"

namespace hearken {

struct IdCountOptions {
  int counts_dim = 0;
  std::string frame_weights;
  std::string utterance_weights;
  std::string symbol_table;

  void Register(Options& options);
};

// How often each id occurs in a table of integer vectors. An id that never does counts once, so
// that its prior has a logarithm. Logs the counts with --verbose=1.
std::vector<float> CountIds(const IdCountOptions& options, const std::string& rspecifier);

}  // namespace hearken
