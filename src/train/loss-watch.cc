#include "train/loss-watch.h"

#include <algorithm>
#include <cmath>

namespace hearken {

Health LossWatch::Judge(const EpochStats& batch, int64_t overflows) {
  constexpr int64_t kBatchesInMean = 20;
  constexpr int kPatience = 8;
  // Before any utterance has had a finite loss, the data is to blame.
  bool bad = overflows > batch.utterances && batches > 0;
  bool good = false;
  if (batch.utterances > 0) {
    // An utterance without labels still has a loss, so each counts for one more.
    const double loss = batch.loss / static_cast<double>(batch.labels + batch.utterances);
    const double limit = batches > 0 ? 2 * lowest_mean + 0.5 : HUGE_VAL;
    bad |= loss > limit;
    good = !bad && loss <= 1.25 * lowest_mean + 0.1;
    mean +=
        (std::min(loss, limit) - mean) / static_cast<double>(std::min(++batches, kBatchesInMean));
    lowest_mean = batches <= kBatchesInMean ? mean : std::min(lowest_mean, mean);
  } else if (!bad) {
    return Health::kUnsure;
  }
  bad_in_a_row = bad ? bad_in_a_row + 1 : 0;
  if (bad_in_a_row >= kPatience) return Health::kDiverged;
  return good ? Health::kGood : Health::kUnsure;
}

}  // namespace hearken
