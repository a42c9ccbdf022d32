#pragma once
#include <span>
#include <string>
#include <vector>

#include "base/thread-pool.h"
#include "recognizer/segment-search.h"

namespace hearken {

struct SweepOptions {
  std::string lm_weights = "0.15,0.3,0.45,0.65,0.9,1.25,1.7";
  std::string word_penalties = "-4,-2.5,-1,0,1,2.5,4";

  void Register(Options& options);
  void Check() const;  // Throws UsageError.
};

// What error rates count: words, but characters in Chinese, Japanese, Thai and the like. They are
// compared in the form of Folded, so letter case does not count.
std::vector<std::string> ReferenceUnits(std::string_view text);
std::vector<std::string> ScoringUnits(const Transcript& transcript);
bool AreMostlyCharacters(std::span<const std::string> units);
int64_t CountErrors(std::span<const std::string> reference_units, const Transcript& transcript,
                    const std::string& language);

struct SweepUtterance {
  std::vector<Piece> pieces;           // Normalised scores.
  std::vector<std::string> reference;  // As ReferenceUnits gives it.
};

struct SweepResult {
  float lm_weight;
  float word_penalty;
  std::string table;  // The rate at each pair, and last a %WER or %CER line for the best.
};

// Decodes the utterances at each pair of weights. Letter case does not count as an error. Of pairs
// that tie, the one with the best neighbours wins, and then the one nearest the middle.
SweepResult SweepWeights(const GraphDirectory& graph, DecoderSettings settings,
                         const SweepOptions& options, std::span<const SweepUtterance> utterances,
                         ThreadPool& pool);

}  // namespace hearken
