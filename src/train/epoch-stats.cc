#include "train/epoch-stats.h"

#include <fmt/core.h>

namespace hearken {

EpochStats& EpochStats::operator+=(const EpochStats& other) {
  utterances += other.utterances;
  skipped += other.skipped;
  frames += other.frames;
  labels += other.labels;
  errors += other.errors;
  loss += other.loss;
  return *this;
}

std::string TimeSpent::Summary(std::string_view loss_name) const {
  return fmt::format(
      "waiting for data {:.2f} s, forward {:.2f} s, {} {:.2f} s, backward {:.2f} s, update {:.2f} "
      "s",
      waiting, forward, loss_name, ctc, backward, update);
}

}  // namespace hearken
