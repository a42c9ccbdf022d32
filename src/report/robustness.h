#pragma once
#include <array>
#include <cstdint>
#include <vector>

#include "recognizer/tuning/condition-test.h"

namespace hearken {

// The words whose confidence lies in one tenth of the range.
struct ConfidenceBin {
  int64_t words = 0;
  int64_t right = 0;
  double confidence_sum = 0;
};
using ConfidenceBins = std::array<ConfidenceBin, 10>;

struct ConditionScore {
  Condition condition;
  int64_t errors = 0;
  int64_t words = 0;  // Of the references.
  double seconds = 0;
  ConfidenceBins bins = {};
};

// For each Condition, in order; none if the test has no utterances.
std::vector<ConditionScore> ScoreConditions(ConditionTest& test);

}  // namespace hearken
