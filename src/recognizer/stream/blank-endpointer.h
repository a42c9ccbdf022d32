#pragma once
#include <deque>

#include "recognizer/stream/score-chunk.h"

namespace hearken {

// In music or babble the level may show no pause, but a long run of blanks does. This gathers a
// recording's scores, and ends a chunk at each such run.
class BlankEndpointer {
 public:
  // `silence` is the pause that ends an utterance. Both are in seconds.
  BlankEndpointer(double silence, double frame_shift)
      : endpoint_blanks_(static_cast<int>((silence + 0.5) / frame_shift)),
        kept_(static_cast<int>(0.3 / frame_shift)) {}

  // The next scores of a segment. Frames that the last segment has given are passed over.
  void Add(ConstMatrixView scores, int64_t first_frame, std::deque<ScoreChunk>& chunks);
  // Makes a chunk of all that is open.
  void Flush(bool continues, std::deque<ScoreChunk>& chunks);

  const ScoreChunk& open() const { return open_; }

 private:
  void Give(int frames, bool continues, std::deque<ScoreChunk>& chunks);

  int endpoint_blanks_;
  int kept_;  // Frames, for a word that is just starting.
  ScoreChunk open_;
  int blanks_ = -1;  // Frames since the utterance's last unit, if it has one.
};

}  // namespace hearken
