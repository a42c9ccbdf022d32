#pragma once
#include <optional>
#include <string>
#include <vector>

#include "recognizer/decoding/segment-search.h"
#include "scoring/error-rate.h"

namespace hearken {

enum class Cause { kVocabulary, kSearch, kLanguageModel, kAcoustics };

struct Diagnosis {
  Cause cause;
  std::string evidence;  // A sentence.
  std::vector<std::string> unknown_words = {};
};

// One of the two is empty in an insertion or a deletion.
struct AlignedWord {
  Edit edit;
  std::string said;
  std::string heard;
};

// What became of one utterance.
struct Outcome {
  std::string key;
  std::string speaker;
  double seconds = 0;
  std::vector<AlignedWord> words;      // Characters, in Chinese, Japanese, Thai and the like.
  std::optional<Diagnosis> diagnosis;  // If any word is wrong.

  int64_t Count(Edit edit) const;
  int64_t errors() const { return std::ssize(words) - Count(Edit::kCorrect); }
  int64_t reference_length() const { return std::ssize(words) - Count(Edit::kInsertion); }
};

// Finds and explains the errors of utterances. Each thread needs its own; the graph must outlive
// it. Letter case makes no word wrong.
class ErrorAnalyzer {
 public:
  ErrorAnalyzer(const GraphDirectory& graph, const DecoderSettings& settings);

  // Gives the outcome's words and diagnosis. The chunks are those that the search had, with the
  // priors.
  Outcome Analyze(const std::vector<std::string>& reference, const Transcript& transcript,
                  std::span<const ScoreChunk> chunks);

 private:
  using Found = std::optional<PosteriorDecoder::Hypotheses>;

  std::vector<AlignedWord> Align(const std::vector<std::string>& said,
                                 const std::vector<std::string>& heard) const;
  std::optional<std::vector<int32_t>> FindIds(std::span<const std::string> words) const;
  Diagnosis Diagnose(const std::vector<std::string>& reference, const Transcript& transcript,
                     ConstMatrixView scores);
  Diagnosis DiagnoseKnownWords(const std::vector<std::string>& reference, ConstMatrixView scores);
  Diagnosis Compare(std::span<const int32_t> reference, const Found& found,
                    ConstMatrixView scores) const;

  const GraphDirectory& graph_;
  DecoderSettings settings_;
  PosteriorDecoder decoder_;
};

}  // namespace hearken
