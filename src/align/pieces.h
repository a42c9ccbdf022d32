#pragma once

#include <cstdint>
#include <vector>

#include "align/long-aligner.h"

namespace hearken {

// Why a piece is not used for training.
enum class SkipReason : uint8_t {
  kNone,
  kUntranscribed,  // Speech that the text lacks. The piece has no words.
  kUnspoken,       // Text that the audio lacks. The piece has no duration.
  kMismatch,       // The text fits the audio badly, or the piece is too long.
  kFragment,       // It is short, and next to one of the first two.
};

// A stretch of a long recording, with its words.
struct Piece {
  double start = 0;  // Seconds.
  double end = 0;
  int32_t first_word = 0;
  int32_t end_word = 0;
  SkipReason skip_reason = SkipReason::kNone;
};

// Cuts at pauses into pieces of about a sentence, in order of time, by the rules of
// docs/methods.md. Every word is in one. `ends_sentence` has a value for each word.
std::vector<Piece> CutIntoPieces(const LongAlignment& alignment,
                                 const std::vector<bool>& ends_sentence, double frame_shift,
                                 double duration);

}  // namespace hearken
