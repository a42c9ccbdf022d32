#pragma once
#include <deque>
#include <memory>
#include <vector>

#include "audio/endpointer.h"
#include "recognizer/stream/blank-endpointer.h"
#include "recognizer/stream/scorer.h"

namespace hearken {

// Scores speech with a streaming model, each frame once. The model must outlive it.
class ChunkScorer final : public Scorer {
 public:
  // If it `is_live`, each chunk is scored as soon as it can be. The final scores are the same.
  ChunkScorer(const AcousticModel& model, double endpoint_silence, double longest_segment,
              bool is_live);

  void Push(std::span<const float> samples, bool were_rounded, SegmentBatcher& batcher) override;
  void Cut(SegmentBatcher& batcher) override;
  void Collect(std::deque<ScoreChunk>& chunks) override;
  bool is_waiting() const override { return !steps_.empty(); }
  const ScoreChunk* PollTentative() override;

 private:
  struct Step {
    std::shared_ptr<SegmentBatcher::Job> job;
    SpeechPiece::Then then;
    int64_t end_frame;  // Its scores from here on are not used.
  };

  void Take(const SpeechPiece& piece, SegmentBatcher& batcher);

  const AcousticModel& model_;
  Endpointer endpointer_;
  bool is_live_;

  // Of the segment in hand, on the way to the encoder.
  std::unique_ptr<FrontendStream> frontend_;
  std::shared_ptr<EncoderState> state_;
  std::vector<float> samples_;
  Matrix rows_;
  int64_t first_row_ = 0;  // As a frame of the recording.
  std::deque<Step> steps_;

  // On the way back.
  BlankEndpointer scored_;
  bool has_news_ = false;
};

}  // namespace hearken
