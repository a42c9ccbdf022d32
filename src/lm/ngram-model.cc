#include "lm/ngram-model.h"

#include <algorithm>
#include <limits>

#include "base/error.h"

namespace hearken {

NgramModel::NgramModel(std::string_view start, std::string_view end) {
  if (start == end) throw UsageError("the start and end of a sentence need different symbols");
  words_.Add(start, kStartWord);
  words_.Add(end, kEndWord);
}

int32_t NgramModel::Add(int32_t context, int32_t word) {
  if (size() == std::numeric_limits<int32_t>::max()) {
    throw Error("the model has more than {} n-grams; use a lower order or less text", size());
  }
  const int32_t ngram = index_.Insert(context, word, size());
  if (ngram < size()) return ngram;

  int32_t suffix = kMissing;
  for (int32_t shorter = context; suffix == kMissing && shorter != kRoot;) {
    shorter = ngrams_[shorter].suffix;
    suffix = Find(shorter, word);
  }
  ngrams_.push_back({.context = context,
                     .suffix = suffix == kMissing ? kRoot : suffix,
                     .word = word,
                     .order = ngrams_[context].order + 1});
  order_ = std::max(order_, ngrams_.back().order);
  return ngram;
}

}  // namespace hearken
