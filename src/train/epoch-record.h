#pragma once
#include <cmath>
#include <string>
#include <vector>

#include "train/epoch-stats.h"

namespace hearken {

// A row of epochs.tsv, whose format is in docs/model-formats.md. NaN is a value that is not known.
struct EpochRecord {
  int epoch = 0;
  double train_loss = NAN;  // For each utterance.
  double valid_loss = NAN;
  double train_error = NAN;  // Percent of tokens.
  double valid_error = NAN;
  TimeSpent time = {};
  double validation_seconds = 0;
};

std::string EpochRecordPath(const std::string& experiment);

// None if the experiment has no such file.
std::vector<EpochRecord> ReadEpochRecords(const std::string& experiment);

void WriteEpochRecords(const std::vector<EpochRecord>& records, const std::string& experiment);

}  // namespace hearken
