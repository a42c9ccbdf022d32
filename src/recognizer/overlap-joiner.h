#pragma once
#include <optional>
#include <vector>

#include "recognizer/score-chunk.h"

namespace hearken {

// Where speech has no pause, a segment repeats the end of the one before. This cuts the two at one
// frame, so that each frame is scored once.
class OverlapJoiner {
 public:
  // Takes the scores of a recording's next segment, and appends the chunks that they complete.
  void Add(ScoreChunk segment, std::vector<ScoreChunk>& chunks);

 private:
  std::optional<ScoreChunk> held_;
};

}  // namespace hearken
