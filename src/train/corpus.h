#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/tally.h"
#include "io/scratch.h"
#include "lexicon/token-list.h"
#include "train/batch.h"

namespace hearken {

// The utterances of a data directory that have labels, in byte order of key. Keys and labels are
// in scratch files, and features stay where they are.
class Corpus {
 public:
  void Add(std::string_view key, std::span<const int32_t> labels);

  int size() const { return static_cast<int>(keys_.size()); }
  std::string Key(int utterance) const { return keys_[utterance]; }
  std::vector<int32_t> Labels(int utterance) const;
  // Of utterances said in a row, with the separator between, if there is one and the script writes
  // it.
  std::vector<int32_t> JoinLabels(std::span<const int> utterances, const TokenList& tokens) const;

  // Indices in an order that depends only on the seed and the keys.
  std::vector<int> ShuffledOrder(uint64_t seed) const;

  // How often each token occurs, with a blank before, between and after the labels, and at least
  // once. This is Eesen's label.counts.
  std::vector<float> LabelCounts(int tokens) const;

  // Changes when the keys or labels do.
  uint64_t Fingerprint() const;

  std::string dir;
  std::vector<float> lengths;  // Of each utterance, in any one unit. Ranks share batches by them.
  int64_t left_out = 0;        // For want of labels or audio.

 private:
  ScratchRows keys_;
  ScratchRows labels_;
};

// A table of labels, for the data directories that it covers.
class LabelTable {
 public:
  // A label outside [1, tokens) is an error.
  LabelTable(const std::string& rspecifier, int tokens);

  // Nothing, once the tally has named it, for an utterance with no labels.
  std::optional<std::vector<int32_t>> Find(const std::string& key, Tally& tally) const;

 private:
  ScratchMap labels_;
};

// The utterances of feats.scp. Those with no labels are named and left out.
Corpus ReadFeatureCorpus(const std::string& dir, const LabelTable& labels);

// The network outputs that a units.txt calls for: one for each unit, and the blank.
int CountTokens(const std::string& units_name);

}  // namespace hearken
