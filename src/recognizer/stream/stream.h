#pragma once
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "recognizer/decoding/segment-search.h"
#include "recognizer/stream/scorer.h"

namespace hearken {

struct StreamOptions {
  SegmentSearch* search = nullptr;  // Null if no words are wanted. It has the model's frame shift.
  bool keep_scores = false;
  double longest_segment = 20;  // Seconds.
  // Only for live audio: the pause that ends an utterance.
  std::optional<double> endpoint_silence = {};
};

// One recording's way from samples to words or scores:
//
//   VAD -> Frontend -> Encoder -> joining of overlaps -> priors -> search
//
// Its memory does not grow with the recording, and its final results do not depend on the sizes of
// the blocks that it is given. The streams of a thread share its batcher, and unless they are live
// its search. A stream that has thrown is of no more use, but the others go on.
class Stream {
 public:
  // What has become final since the last Poll.
  struct Update {
    Transcript transcript;           // Its duration is that of all the audio so far.
    std::vector<ScoreChunk> scores;  // Without the priors; only with `keep_scores`.
    bool is_endpoint = false;        // Its last words end an utterance.
    bool ended = false;              // Nothing more will come. Only Poll tells that.
  };

  // What a stream is given must outlive its use.
  Stream(SegmentBatcher& batcher, const StreamOptions& options);
  // This one needs MoveTo before anything else.
  Stream(const AcousticModel& model, const StreamOptions& options);

  // Goes on with another thread's batcher. The last one must have been flushed.
  void MoveTo(SegmentBatcher& batcher) { batcher_ = &batcher; }
  // For all the words that are not yet final.
  void SetSearch(SegmentSearch& search) { options_.search = &search; }

  // Mono, at the model's rate, with a full scale of 32768.
  // They `were_rounded` if they come from 16-bit samples, at any rate.
  void Accept(std::span<const float> samples, bool were_rounded = false);
  // In place of all audio: what the front end makes of an utterance, taken as one segment.
  void AcceptInput(Matrix input);
  // Makes an endpoint in live audio, with or without a pause.
  void EndUtterance();
  // There is no more audio. The last segments wait in the batcher until it is full or flushed.
  void Finish();

  Update Poll();
  // The same, but no further than an endpoint. Nothing if no more has become final.
  std::optional<Update> PollUtterance();
  // After those: the words that follow the final ones, and may yet change. Nothing if their scores
  // are the same as at the last call.
  std::optional<Transcript> PollPartial();

  // As Scorer's. A preview flushes the batcher.
  double unpreviewed_seconds() const { return scorer_->unpreviewed_seconds(); }
  void Preview() { scorer_->Preview(*batcher_); }

  double seconds() const { return static_cast<double>(length_) / model_.sample_rate(); }

 private:
  void SearchNextChunk();
  void KeepWithinAudio(Transcript& transcript) const;

  const AcousticModel& model_;
  SegmentBatcher* batcher_ = nullptr;
  StreamOptions options_;
  std::unique_ptr<Scorer> scorer_;
  std::deque<ScoreChunk> chunks_;
  ScoreChunk pending_;
  std::deque<Update> found_;
  int64_t length_ = 0;
  bool is_finished_ = false;
};

}  // namespace hearken
