#pragma once
#include <string>
#include <vector>

#include "base/options.h"
#include "io/data-dir.h"

namespace hearken {

// Cuts a directory into `count` runs of about equal numbers of utterances, in key order. Unless
// `per_utterance` is set or there are too few speakers, no speaker is divided.
std::vector<DataDir> SplitDataDir(const DataDir& dir, int count, bool per_utterance);

struct SubsetOptions {
  std::string utterance_list;
  std::string speaker_list;
  bool exclude = false;

  void Register(Options& options);
};

// Writes the chosen part of `source` to `destination`, with its part of any stm file and any glm.
void SubsetDataDir(const std::string& source, const std::string& destination,
                   const SubsetOptions& options);

}  // namespace hearken
