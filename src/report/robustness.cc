#include "report/robustness.h"

#include <algorithm>

#include "recognizer/tuning/word-errors.h"

namespace hearken {

std::vector<ConditionScore> ScoreConditions(ConditionTest& test) {
  std::vector<ConditionScore> scores;
  for (int index = 0; index < kConditionCount && test.size() > 0; ++index) {
    ConditionScore& score = scores.emplace_back(ConditionScore{static_cast<Condition>(index)});
    for (const ConditionTest::Result& result : test.Run(score.condition)) {
      score.errors += result.errors;
      score.words += std::ssize(ReferenceUnits(result.reference));
      score.seconds += result.transcript.duration;
      for (size_t i = 0; i < result.is_right.size(); ++i) {
        const double confidence = result.transcript.words[i].confidence;
        ConfidenceBin& bin = score.bins[std::clamp(static_cast<int>(10 * confidence), 0, 9)];
        ++bin.words;
        bin.right += result.is_right[i] ? 1 : 0;
        bin.confidence_sum += confidence;
      }
    }
  }
  return scores;
}

}  // namespace hearken
