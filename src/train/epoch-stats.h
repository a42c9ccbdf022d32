#pragma once
#include <cstdint>
#include <string>
#include <string_view>

namespace hearken {

// Totals over the utterances that were used.
struct EpochStats {
  int64_t utterances = 0;
  int64_t skipped = 0;
  int64_t frames = 0;
  int64_t labels = 0;
  int64_t errors = 0;  // Edits between the labels and the greedy path, or wrong frames.
  double loss = 0;     // In nats.

  // In percent; insertions can take the error past 100 and the accuracy below 0.
  double TokenError() const { return 100.0 * errors / (labels > 0 ? labels : 1); }
  double TokenAccuracy() const { return 100 - TokenError(); }
  double MeanLoss() const { return loss / (utterances > 0 ? utterances : 1); }

  EpochStats& operator+=(const EpochStats& other);
};

// Where the wall-clock time went, in seconds.
struct TimeSpent {
  double waiting = 0;  // For the next batch.
  double forward = 0;
  double ctc = 0;  // With greedy decoding.
  double backward = 0;
  double update = 0;

  std::string Summary(std::string_view loss_name = "CTC") const;
};

}  // namespace hearken
