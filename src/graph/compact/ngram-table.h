#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/pair-map.h"
#include "graph/compact/compact-writer.h"
#include "lm/arpa-reader.h"

namespace hearken {

// The n-grams of a lexicon's words in one sorted array, which takes a third of an NgramModel's
// memory, seen as the states of G. State 0 has the unigrams.
class NgramTable {
 public:
  static constexpr uint32_t kStartContext = 1;  // And the number of its state.

  // At most, with the states that a CompactWriter then holds. `counts` are of each order.
  static double EstimateBytes(std::span<const int64_t> counts);

  // Reads the rest of the file. With `pairs`, it keeps only the n-grams in which each two
  // neighbours are such a pair of the lexicon's ids; 0 stands for <s> and </s>.
  NgramTable(ArpaReader& reader, const SymbolTable& lexicon_words, const Respell& respell,
             const PairMap* pairs = nullptr);

  const std::vector<std::string>& dropped_words() const { return dropped_words_; }

  // The median cost of a unigram.
  float RareWordCost() const;

  void WriteStates(CompactWriter& writer) const;

  // The model as it is meant, backing off only where it must. Words are the lexicon's.
  bool HasWord(int32_t label) const { return Find(0, WordOf(label)) != kMissing; }
  float EndCost(uint32_t context) const;

  // Moves `context` past the word and adds to `cost`. If the model lacks the word, it only backs
  // off all the way, and returns false.
  bool Advance(uint32_t& context, int32_t label, float& cost) const;

 private:
  static constexpr uint32_t kMissing = UINT32_MAX;

  struct Ngram {
    uint32_t context;  // This n-gram without its last word.
    int32_t word;      // In labels_.
    float cost;
    float backoff_cost;
  };

  // For each n-gram below the highest order.
  struct Context {
    uint32_t first_follower = 0;
    uint32_t suffix = 0;  // The longest n-gram that this one ends with.
    uint32_t state = compact::kNoState;
  };

  class Loader;

  int32_t WordOf(int32_t label) const;
  std::span<const Ngram> Followers(uint32_t context) const;
  uint32_t Find(uint32_t context, int32_t word) const;
  uint32_t FindSuffix(const Ngram& ngram) const;
  uint32_t FindWithBackoff(uint32_t context, int32_t word, float& cost) const;
  uint32_t NextContext(uint32_t ngram, float& cost) const;

  std::vector<Ngram> ngrams_;         // By context and then word; the first has no words.
  std::vector<Context> contexts_;     // And one more, which ends the last one's followers.
  std::vector<int32_t> labels_;       // The lexicon's id of each word.
  std::vector<int32_t> label_words_;  // The other way round.
  std::vector<std::string> dropped_words_;
  uint32_t state_count_ = 0;
};

}  // namespace hearken
