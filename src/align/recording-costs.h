#pragma once
#include "align/frame-costs.h"
#include "corpus/corpus-audio.h"
#include "recognizer/audio-scorer.h"
#include "recognizer/model-directory.h"

namespace hearken {

struct ScoredRecording {
  FrameCosts costs;
  double duration = 0;  // Seconds.
  bool cut_short = false;
};

// Runs a model over utterances of any length, a few pieces at a time. Long pauses are not scored
// but taken as blank. Each thread needs its own, and the model and the backend must outlive it.
class RecordingScorer {
 public:
  RecordingScorer(const AcousticModel& model, Backend& backend, const std::optional<PcmFormat>& raw)
      : model_(model), scorer_(model, backend), reader_(raw) {}

  ScoredRecording Score(const CorpusUtterance& utterance);

 private:
  const AcousticModel& model_;
  AudioScorer scorer_;
  UtteranceReader reader_;
};

}  // namespace hearken
