#pragma once
#include <cstdint>

#include "train/epoch-stats.h"

namespace hearken {

enum class Health {
  kGood,      // The weights that met this batch are worth coming back to.
  kUnsure,    // Not that, but training goes on.
  kDiverged,  // The loss has stayed far above its best.
};

// Judges a run by the losses of its batches and nothing else, so that a resumed run, and every
// rank, comes to the same verdicts. No single batch, however bad, amounts to divergence.
// docs/methods.md states the rule.
struct LossWatch {
  // `overflows` counts the batch's utterances that had no finite loss or gradient.
  Health Judge(const EpochStats& batch, int64_t overflows);

  int64_t batches = 0;  // Those that went into the mean.
  int64_t bad_in_a_row = 0;
  double mean = 0;  // Of recent batches, in nats for each label.
  double lowest_mean = 0;
};

}  // namespace hearken
