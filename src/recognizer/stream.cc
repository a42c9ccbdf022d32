#include "recognizer/stream.h"

#include <algorithm>
#include <utility>

#include "audio/leveller.h"

namespace hearken {

Stream::Stream(SegmentBatcher& batcher, const StreamOptions& options)
    : model_(batcher.model()),
      batcher_(batcher),
      options_(options),
      vad_(model_.sample_rate(), model_.frame_step(), options.longest_segment) {}

void Stream::Accept(std::span<const float> samples, bool were_rounded) {
  vad_.SetRounded(were_rounded);
  HEARKEN_CHECK(!is_finished_);
  length_ += std::ssize(samples);
  if (!samples.empty()) Push(samples);
}

void Stream::AcceptInput(Matrix input) {
  HEARKEN_CHECK(!is_finished_ && length_ == 0);
  Submit(std::move(input), 0, false);
}

void Stream::Finish() {
  if (!std::exchange(is_finished_, true)) Push({});
}

void Stream::Push(std::span<const float> samples) {
  for (SpeechSegment& segment : vad_.Push(samples)) {
    if (model_.frontend->needs_even_level()) LevelSegment(segment.samples, model_.sample_rate());
    FrontendOutput input = model_.frontend->Compute(segment.samples, frontend_state_);
    const int64_t first_frame =
        segment.start / model_.frame_step() + input.first_row / model_.encoder->subsampling();
    Submit(std::move(input.rows), first_frame, segment.continues);
  }
}

void Stream::Submit(Matrix input, int64_t first_frame, bool continues) {
  jobs_.push_back(std::make_shared<SegmentBatcher::Job>(
      SegmentBatcher::Job{std::move(input), {{}, first_frame, continues}}));
  batcher_.Submit(jobs_.back());
}

Stream::Update Stream::Poll() {
  std::vector<ScoreChunk> chunks;
  for (; !jobs_.empty() && jobs_.front()->is_done; jobs_.pop_front()) {
    if (const std::optional<Error>& failure = jobs_.front()->failure) throw Error(*failure);
    joiner_.Add(std::move(jobs_.front()->result), chunks);
  }
  Update update;
  if (options_.keep_scores) update.scores = chunks;
  for (ScoreChunk& chunk : chunks) {
    if (options_.search == nullptr) break;
    batcher_.priors().Apply(chunk.scores);
    update.transcript.Extend(options_.search->Add(chunk, pending_));
  }
  update.transcript.duration = seconds();
  for (Transcript::Word& word : update.transcript.words) {
    if (length_ > 0) word.end = std::min(word.end, seconds());
  }
  update.ended = is_finished_ && jobs_.empty();
  return update;
}

}  // namespace hearken
