#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/lstm/network.h"
#include "table/table.h"
#include "train/batch.h"

namespace hearken {

// Cuts a stream of utterances into Eesen's batches, checking each against the network.
class StreamBatcher {
 public:
  struct Settings {
    Targets targets;
    int num_sequence;
    double frame_limit;  // On a batch's utterances times its longest length.
    uint64_t seed;       // With the key, for each utterance's dropout.
  };

  StreamBatcher(const Settings& settings, const Network& network,
                const std::string& feats_rspecifier, const std::string& labels_rspecifier)
      : settings_(settings),
        network_(network),
        feats_(feats_rspecifier),
        labels_(labels_rspecifier) {}

  // The last batch may hold nothing but skips.
  std::optional<Batch> Next();

 private:
  std::optional<Example> Read(std::vector<Skip>& skips);
  void CheckLabels(const Example& example) const;
  std::string Fault(const Example& example) const;

  Settings settings_;
  const Network& network_;
  TableReader<Matrix> feats_;
  RandomAccessTableReader<std::vector<int32_t>> labels_;
  std::optional<Example> held_;  // Read, but left for the next batch.
  bool ended_ = false;
};

}  // namespace hearken
