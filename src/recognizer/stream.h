#pragma once
#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "audio/vad-segmenter.h"
#include "recognizer/overlap-joiner.h"
#include "recognizer/segment-batcher.h"
#include "recognizer/segment-search.h"

namespace hearken {

struct StreamOptions {
  SegmentSearch* search = nullptr;  // Null if no words are wanted. It has the model's frame shift.
  bool keep_scores = false;
  double longest_segment = 20;  // Seconds.
};

// One recording's way from samples to words or scores:
//
//   VAD -> Frontend -> Encoder -> joining of overlaps -> priors -> search
//
// Its memory does not grow with the recording, and its results do not depend on the sizes of the
// blocks that it is given. The streams of a thread share its batcher and search, which must outlive
// them. A stream that has thrown is of no more use, but the others go on.
class Stream {
 public:
  // What has become final since the last Poll.
  struct Update {
    Transcript transcript;           // Its duration is that of all the audio so far.
    std::vector<ScoreChunk> scores;  // Without the priors; only with `keep_scores`.
    bool ended = false;              // Nothing more will come.
  };

  Stream(SegmentBatcher& batcher, const StreamOptions& options);

  // Mono, at the model's rate, with a full scale of 32768.
  // They `were_rounded` if they come from 16-bit samples, at any rate.
  void Accept(std::span<const float> samples, bool were_rounded = false);
  // In place of all audio: what the front end makes of an utterance, taken as one segment.
  void AcceptInput(Matrix input);
  // There is no more audio. The last segments wait in the batcher until it is full or flushed.
  void Finish();

  Update Poll();

  double seconds() const { return static_cast<double>(length_) / model_.sample_rate(); }

 private:
  void Push(std::span<const float> samples);
  void Submit(Matrix input, int64_t first_frame, bool continues);

  const AcousticModel& model_;
  SegmentBatcher& batcher_;
  StreamOptions options_;
  VadSegmenter vad_;
  FrontendState frontend_state_;
  std::deque<std::shared_ptr<SegmentBatcher::Job>> jobs_;
  OverlapJoiner joiner_;
  ScoreChunk pending_;
  int64_t length_ = 0;
  bool is_finished_ = false;
};

}  // namespace hearken
