#pragma once
#include <cstdint>

#include "matrix/matrix.h"

namespace hearken {

// The log-probabilities of units over a stretch of speech. A recording's chunks are in order and do
// not overlap; the pauses between them have no scores.
struct ScoreChunk {
  Matrix scores;
  int64_t first_frame = 0;  // Of the recording.
  bool continues = false;   // The next chunk follows at once, perhaps within a word.
};

}  // namespace hearken
