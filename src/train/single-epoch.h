#pragma once
#include <cstdint>
#include <string>

#include "base/options.h"
#include "matrix/backend.h"
#include "net/model.h"
#include "train/epoch-stats.h"

namespace hearken {

struct SingleEpochOptions {
  float learn_rate = 0.008F;
  float momentum = 0;
  std::string opt_algorithm = "SGD";
  float adagrad_epsilon = 1e-6F;
  float rms_prop_rho = 0.9F;
  bool cross_validate = false;
  int num_sequence = 5;
  double frame_limit = 100000;
  int report_step = 100;
  int64_t seed = 777;
  std::string sequence_out_file;

  void Register(Options& options);
};

// Eesen's training: one pass over the features in the order given, with gradients summed over
// each batch. Updates `model` unless it only validates. Throws if no utterance could be used.
EpochStats RunSingleEpoch(const SingleEpochOptions& options, Backend& backend,
                          const std::string& feats_rspecifier, const std::string& labels_rspecifier,
                          Model& model);

}  // namespace hearken
