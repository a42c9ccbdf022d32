#include "recognizer/stream/chunk-scorer.h"

#include <algorithm>
#include <utility>

namespace hearken {

using enum SpeechPiece::Then;

ChunkScorer::ChunkScorer(const AcousticModel& model, double endpoint_silence,
                         double longest_segment, bool is_live)
    : model_(model),
      endpointer_(model.sample_rate(), model.frame_step(), endpoint_silence, longest_segment),
      is_live_(is_live),
      scored_(endpoint_silence, model.frame_shift()) {
  HEARKEN_CHECK(model.streams() && model.encoder->subsampling() == 1);
}

void ChunkScorer::Push(std::span<const float> samples, bool were_rounded, SegmentBatcher& batcher) {
  endpointer_.SetRounded(were_rounded);
  for (const SpeechPiece& piece : endpointer_.Push(samples)) Take(piece, batcher);
}

void ChunkScorer::Cut(SegmentBatcher& batcher) {
  for (const SpeechPiece& piece : endpointer_.Cut()) Take(piece, batcher);
}

void ChunkScorer::Take(const SpeechPiece& piece, SegmentBatcher& batcher) {
  const auto [chunk, look_ahead] = model_.encoder->chunking();
  const int step = model_.frame_step();
  if (!frontend_) {
    frontend_ = model_.frontend->OpenStream();
    first_row_ = piece.start / step;
  }
  samples_.insert(samples_.end(), piece.samples.begin(), piece.samples.end());
  const bool may_fill_chunk = rows_.rows() + std::ssize(samples_) / step + 1 >= chunk + look_ahead;
  if (piece.then == kGoesOn && !(is_live_ && may_fill_chunk)) return;

  const bool ends = piece.then == kEnds;
  rows_.AppendRows(frontend_->Push(samples_, ends));
  samples_.clear();
  const int frames = ends ? rows_.rows() : std::max(rows_.rows() - look_ahead, 0) / chunk * chunk;
  if (frames == 0 && piece.then == kGoesOn) return;
  // A whole segment needs no state, and is batched as any other model's would be.
  if (!state_ && !ends) state_ = std::make_shared<EncoderState>();
  const auto job = std::make_shared<SegmentBatcher::Job>(
      SegmentBatcher::Job{{}, {{}, first_row_}, state_, frames});
  if (frames > 0) job->input.AppendRows(rows_.View().Rows(0, ends ? frames : frames + look_ahead));
  rows_.DropRows(frames);
  first_row_ += frames;
  // The frames that a live stream may have scored before it knew of the end are kept in any case.
  steps_.push_back(
      {job, piece.then, ends ? std::max(piece.end / step, first_row_ - look_ahead) : first_row_});
  if (ends) {
    frontend_.reset();
    state_.reset();
  }
  batcher.Submit(job);
}

void ChunkScorer::Collect(std::deque<ScoreChunk>& chunks) {
  for (; !steps_.empty() && steps_.front().job->is_done; steps_.pop_front()) {
    const auto& [job, then, end_frame] = steps_.front();
    if (const std::optional<Error>& failure = job->failure) throw Error(*failure);
    const ConstMatrixView scores = job->result.scores;
    const int64_t first = job->result.first_frame;
    const auto used = static_cast<int>(std::clamp<int64_t>(end_frame - first, 0, scores.rows()));
    if (used > 0) scored_.Add(scores.Rows(0, used), first, chunks);
    if (then != kGoesOn) scored_.Flush(then == kOverlong, chunks);
    has_news_ = true;
  }
}

const ScoreChunk* ChunkScorer::PollTentative() {
  return std::exchange(has_news_, false) ? &scored_.open() : nullptr;
}

}  // namespace hearken
