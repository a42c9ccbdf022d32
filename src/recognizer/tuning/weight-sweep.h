#pragma once
#include <span>
#include <string>
#include <vector>

#include "base/thread-pool.h"
#include "recognizer/decoding/segment-search.h"

namespace hearken {

struct SweepOptions {
  std::string lm_weights = "0.15,0.3,0.45,0.65,0.9,1.25,1.7";
  std::string word_penalties = "-4,-2.5,-1,0,1,2.5,4";

  void Register(Options& options);
  void Check() const;  // Throws UsageError.
};

struct SweepUtterance {
  std::vector<ScoreChunk> chunks;
  std::vector<std::string> reference;  // As ReferenceUnits gives it.
};

struct SweepResult {
  float lm_weight = 0;
  float word_penalty = 0;
  std::string table;    // The rate at each pair.
  std::string summary;  // A %WER or %CER line for the best, without its line end.
};

// Decodes the utterances, and counts their errors. `transcripts`, unless null, gets the results.
int64_t CountErrors(const GraphDirectory& graph, const DecoderSettings& settings,
                    std::span<const SweepUtterance> utterances,
                    std::vector<Transcript>* transcripts = nullptr);

// Does that at each pair of weights, and takes the best as ChooseBestCell does, perhaps after
// SmoothErrors.
SweepResult SweepWeights(const GraphDirectory& graph, DecoderSettings settings,
                         const SweepOptions& options, std::span<const SweepUtterance> utterances,
                         ThreadPool& pool, bool smooths = false);

}  // namespace hearken
