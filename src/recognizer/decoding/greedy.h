#pragma once
#include <vector>

#include "lexicon/token-list.h"
#include "matrix/matrix.h"
#include "recognizer/transcript.h"

namespace hearken {

// A unit that was heard, with the time and confidence of a word and no text.
struct TimedUnit {
  int32_t unit;
  Transcript::Word span;
};

// A word is as sure as the least sure of its units.
std::vector<Transcript::Word> JoinTimedUnits(const TokenList& tokens,
                                             const std::vector<TimedUnit>& units);

// Takes the likeliest unit of each frame of normalised scores. A unit's confidence is its highest
// probability.
Transcript DecodeGreedily(const TokenList& tokens, ConstMatrixView scores, double frame_shift);

}  // namespace hearken
