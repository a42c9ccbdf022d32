#pragma once
#include <deque>
#include <memory>

#include "audio/endpointer.h"
#include "audio/vad-segmenter.h"
#include "recognizer/stream/blank-endpointer.h"
#include "recognizer/stream/overlap-joiner.h"
#include "recognizer/stream/scorer.h"

namespace hearken {

// Scores each segment of speech as a whole. The model must outlive it.
class SegmentScorer : public Scorer {
 public:
  explicit SegmentScorer(const AcousticModel& model) : model_(model) {}

  // In place of audio: what the front end makes of a segment.
  void SubmitInput(Matrix input, SegmentBatcher& batcher);

  void Collect(std::deque<ScoreChunk>& chunks) override;
  bool is_waiting() const override { return !jobs_.empty(); }

 protected:
  std::shared_ptr<SegmentBatcher::Job> MakeJob(SpeechSegment segment, FrontendState& state) const;
  // The encoder hears `context`, a whole number of frames, before the segment.
  void Submit(SpeechSegment segment, SegmentBatcher& batcher, std::span<const float> context = {});

  const AcousticModel& model_;
  FrontendState frontend_state_;
  OverlapJoiner joiner_;

 private:
  struct Submitted {
    std::shared_ptr<SegmentBatcher::Job> job;
    int context_frames;
  };
  std::deque<Submitted> jobs_;
};

// For a recording: its VAD looks seconds ahead, and cuts at the best pauses.
class OfflineScorer final : public SegmentScorer {
 public:
  OfflineScorer(const AcousticModel& model, double longest_segment)
      : SegmentScorer(model), vad_(model.sample_rate(), model.frame_step(), longest_segment) {}

  void Push(std::span<const float> samples, bool were_rounded, SegmentBatcher& batcher) override;
  void Cut(SegmentBatcher& batcher) override;

 private:
  VadSegmenter vad_;
};

// For live audio. Until a segment ends, each preview scores a window of its last seconds again.
class WindowScorer final : public SegmentScorer {
 public:
  WindowScorer(const AcousticModel& model, double endpoint_silence, double longest_segment);

  void Push(std::span<const float> samples, bool were_rounded, SegmentBatcher& batcher) override;
  void Cut(SegmentBatcher& batcher) override { Take(endpointer_.Cut(), batcher); }
  void Collect(std::deque<ScoreChunk>& chunks) override;
  const ScoreChunk* PollTentative() override;
  double unpreviewed_seconds() const override;
  void Preview(SegmentBatcher& batcher) override;

 private:
  std::span<const float> ContextFor(const SpeechSegment& segment) const;
  void Take(const std::vector<SpeechPiece>& pieces, SegmentBatcher& batcher);

  Endpointer endpointer_;
  BlankEndpointer scored_;
  SpeechSegment open_;
  SpeechSegment last_;     // The segment before it, if that ended at a pause.
  int64_t previewed_ = 0;  // So many of its samples are in the tentative scores.
  ScoreChunk tentative_;
  bool has_news_ = false;
};

}  // namespace hearken
