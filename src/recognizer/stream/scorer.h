#pragma once
#include <deque>
#include <span>

#include "recognizer/stream/segment-batcher.h"

namespace hearken {

// The first half of a Stream: it finds the speech in a recording, and has a batcher score it. The
// final scores do not depend on the sizes of the blocks of audio.
class Scorer {
 public:
  virtual ~Scorer() = default;

  // As for Stream::Accept, but there is at least one sample.
  virtual void Push(std::span<const float> samples, bool were_rounded, SegmentBatcher& batcher) = 0;
  // Scores all the speech in hand. Only a live scorer takes more audio after that.
  virtual void Cut(SegmentBatcher& batcher) = 0;

  // Appends the scores that have become final. Throws Error if the encoder has failed.
  virtual void Collect(std::deque<ScoreChunk>& chunks) = 0;
  virtual bool is_waiting() const = 0;  // For the batcher.

  // The scores of the speech that follows those, for partial results. Null if they have not changed
  // since the last call.
  virtual const ScoreChunk* PollTentative() { return nullptr; }
  // A model that cannot stream has such scores only from previews, each a run of the encoder.
  virtual double unpreviewed_seconds() const { return 0; }
  virtual void Preview(SegmentBatcher&) {}
};

}  // namespace hearken
