#pragma once
#include <cstdint>
#include <string>

#include "base/options.h"
#include "matrix/backend.h"
#include "model/lstm/nnet.h"
#include "train/batch.h"
#include "train/eesen/job-group.h"
#include "train/epoch-stats.h"

namespace hearken {

struct SingleEpochOptions {
  Targets targets = Targets::kSequence;
  float learn_rate = 0.008F;
  float momentum = 0;
  std::string opt_algorithm = "SGD";
  float adagrad_epsilon = 1e-6F;
  float rms_prop_rho = 0.9F;
  bool eesen_arithmetic = false;
  bool cross_validate = false;
  int report_step = 100;
  double frame_shift = 0.01;
  int64_t seed = 777;

  int num_sequence = 5;
  double frame_limit = 100000;

  // Each of these belongs to one tool, which registers it.
  std::string sequence_out_file;
  std::string token_symbol_table;
  int utts_per_avg = 500;
  JobOptions jobs;

  // The options that every trainer has.
  void Register(Options& options);
  // A trainer calls one of these two.
  void RegisterBatching(Options& options);
  void UpdateAfterEachUtterance();

  // Throws UsageError.
  void Check() const;
};

struct SingleEpochResult {
  EpochStats own;
  EpochStats all_jobs;
};

// Eesen's training: one pass over the features in the order given, with gradients summed over
// each batch. Updates `model` unless it only validates. Throws if no utterance could be used,
// here or by any other of the `jobs`.
SingleEpochResult RunSingleEpoch(const SingleEpochOptions& options, Backend& backend,
                                 const std::string& feats_rspecifier,
                                 const std::string& labels_rspecifier, Nnet& model,
                                 JobGroup* jobs = nullptr);

}  // namespace hearken
