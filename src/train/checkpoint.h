#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "net/model.h"
#include "train/epoch-stats.h"
#include "train/loss-watch.h"
#include "train/optimizer.h"

namespace hearken {

// All that training changes, and so all that a rollback restores.
struct TrainingState {
  int64_t step = 0;     // Batches done.
  int64_t updates = 0;  // Those of them that had a usable utterance.
  EpochStats epoch;     // Of this epoch's batches so far; emptied once it has been validated.
  Model model;
  OptimizerState optimizer;
  int best_epoch = 0;  // Counted from 1; 0 before the first validation.
  EpochStats best_validation;
  std::vector<float> best_parameters;
  LossWatch losses;
};

// All that a run needs to go on exactly as if it had never stopped. It has no random state:
// every draw is a function of the seed, the epoch and the key.
struct Checkpoint : TrainingState {
  std::string settings;           // TrainerOptions::Settings().
  uint64_t data_fingerprint = 0;  // Of the keys, labels, features and any initial model.
  int rollbacks = 0;              // Each has halved the rate.
  std::optional<TrainingState> last_good;

  // docs/training.md has the format.
  static Checkpoint Read(const std::string& path);
  void Write(const std::string& path) const;

  // Throws, naming the difference, unless a run with these settings and data may resume it.
  void CheckResumable(const std::string& run_settings, uint64_t run_fingerprint) const;
};

}  // namespace hearken
