#pragma once
#include <functional>
#include <string>

#include "matrix/backend.h"
#include "train/parallel/ranks.h"
#include "train/trainer-options.h"

namespace hearken {

struct TrainerPaths {
  std::string train_dir;
  std::string valid_dir;
  std::string units;
  std::string labels_rspecifier;
  std::string model_dir;
};

// Trains for the whole schedule, from the model directory's checkpoint if it has one, and writes
// the model of RunFiles::KeptEpoch as final.nnet. `should_stop` is asked after each
// batch; if it says yes, the run is checkpointed and the result is false.
bool Train(const TrainerOptions& options, const TrainerPaths& paths, Backend& backend,
           const std::function<bool()>& should_stop);

// The same, with each batch shared among the ranks, which all call this and all stop if one should.
bool Train(const TrainerOptions& options, const TrainerPaths& paths, Backend& backend,
           const std::function<bool()>& should_stop, Ranks& ranks);

}  // namespace hearken
