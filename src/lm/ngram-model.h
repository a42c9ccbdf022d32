#pragma once
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/pair-map.h"
#include "text/symbol-table.h"
#include "text/words.h"

namespace hearken {

// A back-off n-gram model, as an ARPA file holds it. N-grams are numbered in the order they were
// added, so each comes after its context and its suffix.
class NgramModel {
 public:
  static constexpr int32_t kRoot = 0;  // The n-gram of no words.
  static constexpr int32_t kMissing = PairMap::kMissing;
  static constexpr int32_t kStartWord = 0;
  static constexpr int32_t kEndWord = 1;
  static constexpr int kMaxOrder = 32;

  struct Ngram {
    int32_t context = kMissing;  // This n-gram without its last word.
    int32_t suffix = kMissing;   // The longest n-gram of the model that this one ends with.
    int32_t word = kMissing;
    int32_t order = 0;
    float log_probability = 0;  // Base 10; may be minus infinity.
    float log_backoff = 0;      // Base 10; may be minus infinity.
  };

  explicit NgramModel(std::string_view start = kSentenceStart, std::string_view end = kSentenceEnd);

  // Returns the id of the word, which is new or not. Ids have no gaps.
  int32_t AddWord(std::string_view word) { return words_.Add(word); }
  const SymbolTable& words() const { return words_; }

  // Returns the number of the n-gram, which is new or not. Its suffixes must be added first, if
  // at all.
  int32_t Add(int32_t context, int32_t word);
  int32_t Find(int32_t context, int32_t word) const { return index_.Find(context, word); }

  int32_t size() const { return static_cast<int32_t>(ngrams_.size()); }
  int order() const { return order_; }
  const Ngram& operator[](int32_t ngram) const { return ngrams_[ngram]; }
  Ngram& operator[](int32_t ngram) { return ngrams_[ngram]; }

 private:
  SymbolTable words_;
  std::vector<Ngram> ngrams_{Ngram{}};
  PairMap index_;
  int order_ = 0;
};

}  // namespace hearken
