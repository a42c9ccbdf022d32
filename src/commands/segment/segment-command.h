#pragma once

#include <string>

#include "base/options.h"
#include "corpus/speech-corpus.h"
#include "matrix/open-backend.h"

namespace hearken {

struct SegmentCommandOptions {
  std::string lexicon;
  bool overwrite = false;
  AudioInputOptions input;
  TextRules rules;
  BackendOptions device;

  void Register(Options& options);
};

// `hearken segment`. The model's text rules stand in for those that `parsed` did not set.
void RunSegmentCommand(const SegmentCommandOptions& options, const Options& parsed,
                       const std::string& model_name, const std::string& corpus_path,
                       const std::string& out_dir);

}  // namespace hearken
