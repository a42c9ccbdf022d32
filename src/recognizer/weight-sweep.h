#pragma once
#include <span>
#include <string>
#include <vector>

#include "base/thread-pool.h"
#include "recognizer/posterior-decoder.h"

namespace hearken {

struct SweepOptions {
  std::string lm_weights = "0.15,0.3,0.45,0.65,0.9,1.25,1.7";
  std::string word_penalties = "-4,-2.5,-1,0,1,2.5,4";

  void Register(Options& options);
  void Check() const;  // Throws UsageError.
};

// Letter case does not count.
int64_t CountWordErrors(const std::vector<std::string>& reference, const Transcript& transcript);

struct SweepUtterance {
  Matrix scores;  // Normalised.
  std::vector<std::string> reference;
};

struct SweepResult {
  float lm_weight;
  float word_penalty;
  std::string table;  // The rate at each pair, and last a %WER line for the best.
};

// Decodes the utterances at each pair of weights. Letter case does not count as an error. Of pairs
// that tie, the one with the best neighbours wins.
SweepResult SweepWeights(const GraphDirectory& graph, DecoderSettings settings,
                         const SweepOptions& options, std::span<const SweepUtterance> utterances,
                         ThreadPool& pool);

}  // namespace hearken
