#pragma once
#include <cstdint>
#include <string>

#include "feat/net-input.h"
#include "train/augment.h"

namespace hearken {

struct TrainerOptions {
  int layers = 3;
  int cells = 128;
  bool bidirectional = true;
  std::string init_model;

  int epochs = 40;
  int batch_size = 16;
  float learn_rate = 3e-3F;
  float warmup_epochs = 1;
  float decay_fraction = 0.5F;
  float weight_decay = 0.1F;
  float max_grad_norm = 5;
  float dropout = 0.2F;
  float cell_dropout = 0;
  int64_t seed = 1;
  NetInputOptions input;
  AugmentOptions augment;

  int64_t max_frames = 20000;
  double checkpoint_interval = 30;
  int max_rollbacks = 10;

  void Register(Options& options);
  void Check() const;

  // The settings that a checkpoint must share with the run that resumes it, a line each.
  std::string Settings() const;

  // The learning rate of an update, counted from 0: a linear rise, a plateau, and a linear fall
  // to a hundredth.
  float RateAt(int64_t step, int64_t steps_per_epoch) const;

 private:
  void RegisterSettings(Options& options);
};

}  // namespace hearken
