#pragma once
#include <span>
#include <string>
#include <vector>

#include "net/network.h"

namespace hearken {

// Turns features into a network's outputs, or into the scores that a decoder takes.
class Scorer {
 public:
  // `log_priors` are subtracted from each frame; they may be empty.
  Scorer(Backend& backend, const Model& model, bool apply_log, std::vector<float> log_priors);

  // Runs the utterances as one batch; the results are in the order given.
  std::vector<Matrix> Score(std::span<const ConstMatrixView> utterances);

  // Streams a table through, in order, in batches of bounded size.
  void ScoreTable(const std::string& rspecifier, const std::string& wspecifier);

 private:
  Network network_;
  bool apply_log_;
  std::vector<float> log_priors_;
};

}  // namespace hearken
