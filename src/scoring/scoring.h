#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include "base/options.h"
#include "scoring/error-rate.h"

namespace hearken {

// What becomes of a reference with no hypothesis.
enum class ScoringMode { kStrict, kPresent, kAll };
constexpr std::string_view EnumNames(ScoringMode) { return "strict present all"; }

struct ScoringOptions {
  ScoringMode mode = ScoringMode::kStrict;
  bool cer = false;
  bool mixed = false;

  void Register(Options& options);
};

struct Score {
  bool characters = false;
  EditCounts edits;
  int64_t reference_length = 0;  // Words or characters.
  int64_t sentences = 0;
  int64_t wrong_sentences = 0;
  int64_t missing_hypotheses = 0;

  // Kaldi's three lines: %WER (or %CER), %SER and the count of sentences.
  std::string Report() const;
  std::string RateLine() const;  // The first of them, without its line end.
};

// Compares two tables of transcripts, in any order. Unless `details` is empty, it names a file
// that gets a line for each aligned word or character, as Eesen writes it.
Score ScoreTranscripts(const ScoringOptions& options, const std::string& references,
                       const std::string& hypotheses, const std::string& details);

}  // namespace hearken
