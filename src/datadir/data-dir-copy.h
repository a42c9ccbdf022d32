#pragma once
#include <string>

#include "base/options.h"
#include "datadir/data-dir.h"

namespace hearken {

struct DataDirCopyOptions {
  std::string utterance_prefix;
  std::string utterance_suffix;
  std::string speaker_prefix;
  std::string speaker_suffix;
  std::string validate_options;

  void Register(Options& options);
};

// Validates a data directory and copies it, with new names for its utterances and speakers.
// Recordings that segments names keep theirs.
void CopyDataDir(const DataDirCopyOptions& options, const std::string& source,
                 const std::string& destination);

// The utt2uniq of a directory in which each utterance is its own original.
DataFile IdentityUtt2uniq(const DataDir& dir);

}  // namespace hearken
