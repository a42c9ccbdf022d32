#pragma once
#include <string>
#include <vector>

#include "base/options.h"
#include "io/line-reader.h"
#include "lm/ngram-model.h"

namespace hearken {

struct KneserNeyOptions {
  int order = 3;
  double word_list_weight = 0.1;  // Unigram probability shared by listed words not in the text.
  void Register(Options& options);
  void Check() const;  // Throws UsageError.
};

// Estimates an interpolated Kneser-Ney model (Chen and Goodman, 1998) from one sentence on each
// line. An order has three discounts where its counts of counts give valid ones, and otherwise
// one. The probabilities that follow any context sum to 1.
NgramModel EstimateKneserNey(LineReader& text, const std::vector<std::string>& word_list,
                             const KneserNeyOptions& options);

}  // namespace hearken
