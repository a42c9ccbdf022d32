#pragma once
#include <cstdint>
#include <string>

#include "base/options.h"

// Parts of a data directory, written as data directories.
namespace hearken {

// Writes <path>/split<count>/1 and so on: runs of about equal numbers of utterances, in key order.
// Unless `per_utterance` is set or there are too few speakers, no speaker is divided.
void SplitDataDir(const std::string& path, int count, bool per_utterance);

struct SubsetOptions {
  std::string utterance_list;
  std::string speaker_list;
  bool exclude = false;
  bool first = false;
  bool last = false;
  bool shortest = false;
  bool speakers = false;
  bool per_speaker = false;
  int64_t seed = 777;

  void Register(Options& options);
};

// `count` is 0 with a list. The subset gets its part of any stm file, and any glm.
void SubsetDataDir(const std::string& source, int count, const std::string& destination,
                   const SubsetOptions& options);

struct HoldOutOptions {
  double speaker_percent = 0;
  double utterance_percent = 10;
  int64_t seed = 777;

  void Register(Options& options);
};

// Divides `source` between `train` and `valid`. Neither is empty, and they share a speaker only
// if there is no other.
void HoldOutDataDir(const std::string& source, const std::string& train, const std::string& valid,
                    const HoldOutOptions& options);

}  // namespace hearken
