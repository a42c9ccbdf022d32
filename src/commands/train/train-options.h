#pragma once
#include <string>

#include "corpus/speech-corpus.h"
#include "matrix/open-backend.h"
#include "recognizer/tuning/weight-sweep.h"
#include "train/parallel/ranks.h"
#include "train/trainer-options.h"

namespace hearken {

struct TrainCommandOptions {
  // Paths, or empty.
  std::string lexicon;
  std::string lm_text;
  std::string init;
  std::string from;
  std::string noise_dir;
  bool augment = true;
  StreamingOptions streaming;

  AudioInputOptions input;
  TextRules rules;
  bool dry_run = false;

  // 0 leaves the choice to the size of the corpus.
  int epochs = 0;
  int layers = 0;
  int cells = 0;
  float learn_rate = 0;

  int64_t seed = TrainerOptions().seed;
  double checkpoint_interval = TrainerOptions().checkpoint_interval;
  SweepOptions grid;
  BackendOptions device{.pass = Pass::kTraining};
  RankOptions parallel;

  void Register(Options& options);
  // Throws for options that contradict each other, or name files that are missing.
  void Check(const Options& parsed) const;
};

}  // namespace hearken
