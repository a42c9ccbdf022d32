#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "align/pieces.h"
#include "corpus/corpus-audio.h"
#include "recognizer/graphs/pronouncer.h"
#include "recognizer/models/model-directory.h"
#include "recognizer/stream/batch-recognizer.h"

namespace hearken {

// A recording's pieces. Their times count from the start of its span, and their words are those of
// its normalised text.
struct Segmentation {
  std::vector<Piece> pieces;
  std::string failure = {};  // Empty if there is none.
};

int64_t CountKeptWords(std::span<const Piece> pieces);

inline constexpr const char* kNothingFits =
    "no stretch of the text fits the speech; check that they belong together, or name a model that "
    "knows the language";

// Aligns each recording with its whole text, and cuts it. A word that the model cannot spell is
// sought in Latin letters. `deliver` is called in order.
void SegmentRecordings(const ModelDirectory& model, const Pronouncer& pronouncer,
                       const BatchRecognizer::Settings& settings, const TextRules& rules,
                       std::span<const CorpusUtterance> recordings,
                       const std::function<void(size_t index, Segmentation result)>& deliver);

// A stretch that is left out, as a row of doubtful.tsv.
struct DoubtfulStretch {
  std::string recording;
  double start;
  double end;
  std::string reason;
  std::string text;
  std::string transcript;  // Its file, and perhaps its line.
};

// What is made of the pieces of any number of recordings.
struct SegmentedCorpus {
  // No new utterance gets the key of one of these.
  explicit SegmentedCorpus(TextRules rules, std::span<const CorpusUtterance> others = {});

  std::vector<CorpusUtterance> utterances;
  std::vector<DoubtfulStretch> doubtful;
  double kept_seconds = 0;
  double doubtful_seconds = 0;

  // The keys are the recording's, with a number.
  void Add(const CorpusUtterance& recording, std::span<const Piece> pieces);

  // As in "812 utterances, 41 min 03 s, leaving out 12 doubtful stretches, 35 s".
  std::string Summary() const;
  // A title row, and then the stretches. No cell can be taken for a formula.
  std::string FormatDoubtful() const;

 private:
  TextRules rules_;
  std::set<std::string> keys_;
};

}  // namespace hearken
