#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "model/lstm/nnet.h"
#include "train/epoch-stats.h"
#include "train/loss-watch.h"
#include "train/optimizer.h"

namespace hearken {

// All that training changes, and so all that a rollback restores.
struct TrainingState {
  int64_t step = 0;     // Batches done.
  int64_t updates = 0;  // Those of them that had a usable utterance.
  EpochStats epoch;     // Of this epoch's batches so far; emptied once it has been validated.
  Nnet model;
  OptimizerState optimizer;
  int best_epoch = 0;  // Counted from 1; 0 before the first validation.
  EpochStats best_validation;
  std::vector<float> best_parameters;
  LossWatch losses;
};

// A checkpoint belongs to other training data.
class OtherDataError : public Error {
 public:
  using Error::Error;
};

// All that a run needs to go on exactly as if it had never stopped. It has no random state:
// every draw is a function of the seed, the epoch and the key.
struct Checkpoint : TrainingState {
  std::string settings;           // TrainerOptions::Settings().
  uint64_t data_fingerprint = 0;  // Of the keys, labels, first features and any initial model.
  std::optional<uint64_t> feature_fingerprint;  // Of all the features; from version 3 on.
  int rollbacks = 0;                            // Each has halved the rate.
  std::optional<TrainingState> last_good;

  // docs/model-formats.md has the format.
  static Checkpoint Read(const std::string& path);
  void Write(const std::string& path) const;

  // Throws, naming the difference, unless a run that would start from `fresh` may resume it.
  void CheckResumable(const Checkpoint& fresh) const;
};

}  // namespace hearken
