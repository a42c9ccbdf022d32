#pragma once
#include <string>
#include <vector>

#include "align/aligner.h"
#include "align/ranking.h"
#include "corpus/speech-corpus.h"
#include "recognizer/graphs/pronouncer.h"
#include "recognizer/models/model-directory.h"
#include "recognizer/stream/score-chunk.h"
#include "recognizer/transcript.h"

namespace hearken {

inline constexpr double kSuspectScore = 10;

struct AlignedUtterance {
  std::string failure;  // Empty if there is none.
  Transcript transcript;
  std::vector<Suspect> suspects;
  std::vector<std::string> wildcards;
  size_t words = 0;
  size_t unsaid_words = 0;
  bool cut_short = false;
};

// Forced alignment of typed text with a model's scores. Threads may share it; the model must
// outlive it.
class UtteranceAligner {
 public:
  // `lexicon` is a path, or empty. With `as_typed`, words keep their capitals and punctuation.
  UtteranceAligner(const ModelDirectory& model, TextRules rules, const std::string& lexicon,
                   bool as_typed);

  static TextRules RulesOf(const ModelDirectory& model);
  // Pauses are not scored, but taken as blank.
  static void AddScores(const ScoreChunk& chunk, FrameCosts& costs);

  // `duration` is that of the audio, in seconds.
  AlignedUtterance Align(const CorpusUtterance& utterance, double duration, FrameCosts costs) const;

 private:
  void KeepNumbersAsTyped(const CorpusUtterance& utterance, const Alignment& alignment,
                          AlignedUtterance& aligned) const;

  const ModelDirectory& model_;
  TextRules rules_;
  Pronouncer pronouncer_;
  bool as_typed_;
};

}  // namespace hearken
