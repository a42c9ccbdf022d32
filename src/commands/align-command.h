#pragma once
#include <string>

#include "base/options.h"
#include "corpus/speech-corpus.h"
#include "matrix/open-backend.h"

namespace hearken {

struct AlignOptions {
  std::string format = "ctm,textgrid";
  std::string lexicon;
  bool as_typed = false;
  bool overwrite = false;
  AudioInputOptions input;
  TextRules rules;
  BackendOptions device;

  void Register(Options& options);
};

// `hearken align`. The model's text rules stand in for those that `parsed` did not set.
void RunAlignCommand(const AlignOptions& options, const Options& parsed,
                     const std::string& model_dir, const std::string& corpus_path,
                     const std::string& out_dir);

}  // namespace hearken
