#pragma once
#include <span>
#include <string>
#include <vector>

#include "align/aligner.h"
#include "lexicon/token-list.h"

namespace hearken {

// A place where text and speech differ.
struct SuspectSpan {
  double score = 0;   // Higher is worse. docs/methods.md defines it.
  int32_t begin = 0;  // Frames.
  int32_t end = 0;
  size_t first_word = 0;  // Its place in the text.
  std::string text;       // Empty for speech between two words.
  std::string heard;      // The likeliest units.
};

// The worst place, however mild, and every other whose score reaches `least_score`.
std::vector<SuspectSpan> FindSuspectSpans(std::span<const TextWord> words,
                                          const Alignment& alignment, const FrameCosts& costs,
                                          const TokenList& tokens, double least_score);

}  // namespace hearken
