#pragma once
#include <deque>
#include <memory>

#include "audio/endpointer.h"
#include "audio/vad-segmenter.h"
#include "recognizer/blank-endpointer.h"
#include "recognizer/overlap-joiner.h"
#include "recognizer/scorer.h"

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
  void Submit(SpeechSegment segment, SegmentBatcher& batcher);

  const AcousticModel& model_;
  FrontendState frontend_state_;
  OverlapJoiner joiner_;

 private:
  std::deque<std::shared_ptr<SegmentBatcher::Job>> jobs_;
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
  void Take(const std::vector<SpeechPiece>& pieces, SegmentBatcher& batcher);

  Endpointer endpointer_;
  BlankEndpointer scored_;
  SpeechSegment open_;
  int64_t previewed_ = 0;  // So many of its samples are in the tentative scores.
  ScoreChunk tentative_;
  bool has_news_ = false;
};

}  // namespace hearken
