#pragma once
#include <cstdint>

#include "base/options.h"
#include "lm/ngram-model.h"

namespace hearken {

struct PruningOptions {
  double threshold = 0;
  int64_t max_ngrams = 0;

  void Register(Options& options);
  void Check() const;  // Throws UsageError.
};

// For each n-gram, the share by which the model's perplexity on its own sentences would rise if
// just that one backed off (Stolcke, "Entropy-based pruning of backoff language models", 1998).
std::vector<double> PruningLosses(const NgramModel& model);

// Drops the n-grams whose loss is least. Unigrams stay, as do the contexts of what stays.
NgramModel PruneNgrams(const NgramModel& model, const PruningOptions& options);

}  // namespace hearken
