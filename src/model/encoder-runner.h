#pragma once
#include <span>
#include <string>
#include <vector>

#include "model/memory-budget.h"

namespace hearken {

// Turns features into a network's outputs, or into the scores that a decoder takes.
class Scorer {
 public:
  // `log_priors` are subtracted from each frame; they may be empty.
  Scorer(Backend& backend, const Nnet& model, bool apply_log, std::vector<float> log_priors);

  // Runs the utterances as one batch if they fit; the results are in the order given. The keys
  // are for messages.
  std::vector<Matrix> Score(std::span<const ConstMatrixView> utterances,
                            std::span<const std::string> keys);

  // Streams a table through, in order, in batches of bounded size.
  void ScoreTable(const std::string& rspecifier, const std::string& wspecifier);

 private:
  std::vector<Matrix> Run(const PackedFrames& batch);

  Network network_;
  MemoryBudget budget_{network_};
  bool apply_log_;
  std::vector<float> log_priors_;
};

}  // namespace hearken
