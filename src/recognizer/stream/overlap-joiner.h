#pragma once
#include <optional>
#include <vector>

#include "recognizer/stream/score-chunk.h"

namespace hearken {

// Where speech has no pause, a segment repeats the end of the one before. This cuts the two at one
// frame, so that each frame is scored once.
class OverlapJoiner {
 public:
  // Rows that are not scores, with the blank first, are cut in the middle.
  explicit OverlapJoiner(bool has_blanks = true) : has_blanks_(has_blanks) {}

  // Takes the scores of a recording's next segment, and appends the chunks that they complete.
  void Add(ScoreChunk segment, std::vector<ScoreChunk>& chunks);

  // What has been scored of the segments so far, but is not yet in a chunk.
  ScoreChunk held() const { return held_.value_or(ScoreChunk()); }

 private:
  bool has_blanks_;
  std::optional<ScoreChunk> held_;
};

}  // namespace hearken
