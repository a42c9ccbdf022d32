#pragma once
#include <string>

#include "base/options.h"
#include "base/tally.h"
#include "datadir/data-dir.h"

namespace hearken {

struct DataDirCheckOptions {
  bool no_feats = false;
  bool no_text = false;
  bool no_wav = false;

  void Register(Options& options);
};

// Logs everything that is wrong with a data directory, each by file and line, and then throws.
// What is only suspect is a warning.
void ValidateDataDir(const std::string& path, const DataDirCheckOptions& options);

// Unlike DataDir::Read, it takes files that disagree, repeated lines, and spk2utt for utt2spk.
DataDir ReadDataDirToFix(const std::string& path);

// The utterances for which every file has a sound line, which may be none. `tally` counts them all.
DataDir KeepCompleteUtterances(const DataDir& dir, Tally& tally);

// Sorts and cleans every file, keeps the utterances that all files have, and derives spk2utt.
// Before anything changes, the files are copied to .backup.
void FixDataDir(const std::string& path);

}  // namespace hearken
