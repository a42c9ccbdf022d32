#pragma once
#include <string>

#include "base/options.h"
#include "corpus/speech-corpus.h"
#include "graph/graph-directory.h"
#include "matrix/open-backend.h"
#include "model/lstm/eesen-experiment.h"

namespace hearken {

struct PackOptions {
  std::string fbank_config = "conf/fbank.conf";
  std::string lm;
  std::string language;
  std::string train_data;
  std::string valid_data;
  GraphSettings weights{.lm_weight = 1, .word_penalty = 0};
  float prior_scale = 1;
  AudioInputOptions input;
  BackendOptions device;
  EesenInput eesen;

  void Register(Options& options);
};

// `hearken pack`. `parsed` says which options the user gave.
void RunPackCommand(const PackOptions& options, const Options& parsed,
                    const std::string& experiment, const std::string& lang,
                    const std::string& directory);

}  // namespace hearken
