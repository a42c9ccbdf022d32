#pragma once
#include <span>
#include <string>
#include <vector>

#include "corpus/corpus-audio.h"
#include "recognizer/transcriber.h"

namespace hearken {

struct ScoredUtterance {
  std::vector<Piece> pieces;  // Without the priors.
  double seconds = 0;
  std::string failure;  // Empty if there is none.
};

// Gives a corpus's utterances the scores that a Transcriber would, and keeps them, for those who
// search them more than once.
class CorpusScorer {
 public:
  static constexpr size_t kBatch = 32;  // Utterances that suit one call.

  CorpusScorer(const AcousticModel& model, Backend& backend, ThreadPool& pool,
               const std::optional<PcmFormat>& raw);

  // The two halves of the work: reading audio and making features, and running the network.
  std::vector<ScoredUtterance> Prepare(std::span<const CorpusUtterance> utterances);
  void Score(std::span<ScoredUtterance> utterances);

  AudioScorer& scorer() { return scorer_; }

 private:
  AudioScorer scorer_;
  ThreadPool& pool_;
  std::vector<UtteranceReader> readers_;
};

}  // namespace hearken
