#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "train/batch.h"

namespace hearken {

// The utterances of a data directory that have labels. Keys and labels stay in memory; features
// stay on disk.
struct Corpus {
  std::string dir;
  std::vector<std::string> keys;  // Sorted.
  Ragged<int32_t> labels;
  int64_t unlabelled = 0;

  int size() const { return static_cast<int>(keys.size()); }

  // Indices in an order that depends only on the seed and the keys.
  std::vector<int> ShuffledOrder(uint64_t seed) const;

  // How often each token occurs, with a blank before, between and after the labels, and at least
  // once. This is Eesen's label.counts.
  std::vector<float> LabelCounts(int tokens) const;

  // Changes when the keys or labels do.
  uint64_t Fingerprint() const;
};

// Reads the labels once for all the directories. Utterances with no labels are named and left
// out; a label outside [1, tokens) is an error.
std::vector<Corpus> ReadCorpora(std::span<const std::string> dirs,
                                const std::string& labels_rspecifier, int tokens);

// The network outputs that a units.txt calls for: one for each unit, and the blank.
int CountTokens(const std::string& units_name);

}  // namespace hearken
