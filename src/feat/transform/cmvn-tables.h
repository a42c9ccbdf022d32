#pragma once
#include <string>

#include "base/options.h"

namespace hearken {

struct CmvnStatsOptions {
  std::string spk2utt;
  std::string weights;
  bool binary = true;

  void Register(Options& options);
};

// Writes statistics by utterance or speaker if `destination` is a table, and for all the
// features together if it is a file. Empty and non-finite utterances are named and skipped.
void ComputeCmvnStats(const CmvnStatsOptions& options, const std::string& feats_rspecifier,
                      const std::string& destination);

struct ApplyCmvnOptions {
  bool norm_means = true;
  bool norm_vars = false;
  bool reverse = false;
  std::string skip_dims;
  std::string utt2spk;

  void Register(Options& options);
};

// `stats_source` is a table, or a file with one set of statistics for all.
void ApplyCmvnToTable(const ApplyCmvnOptions& options, const std::string& stats_source,
                      const std::string& feats_rspecifier, const std::string& feats_wspecifier);

}  // namespace hearken
