#pragma once
#include <span>
#include <string>
#include <vector>

#include "augment/conditions.h"
#include "recognizer/stream/batch-recognizer.h"

namespace hearken {

// With more errors than this in a word, a model's lattices are huge, and the test shows nothing.
inline constexpr double kWorstTestedErrorRate = 0.6;

// Recognises a sample of a test set under each Condition. What it is given must outlive it.
class ConditionTest {
 public:
  // Takes utterances from all over the set, for about `most_seconds`, and passes over any that
  // cannot be read. Their texts must be normalised. The words get times and confidences.
  ConditionTest(const AcousticModel& model, Backend& backend,
                const BatchRecognizer::Settings& settings,
                std::span<const CorpusUtterance> utterances, double most_seconds);

  size_t size() const { return audio_.size(); }

  struct Result {
    std::string reference;
    Transcript transcript;
    int64_t errors = 0;
    std::vector<bool> is_right = {};      // For each of the transcript's words.
    std::vector<ScoreChunk> scores = {};  // Without the priors; only on request.
  };
  std::vector<Result> Run(Condition condition, bool keep_scores = false);

 private:
  int rate_;
  std::string language_;
  std::vector<Samples> audio_;
  std::vector<std::string> texts_;
  BatchRecognizer recognizer_;
};

}  // namespace hearken
