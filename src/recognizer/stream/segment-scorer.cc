#include "recognizer/stream/segment-scorer.h"

#include <algorithm>
#include <utility>

#include "audio/leveller.h"

namespace hearken {

std::shared_ptr<SegmentBatcher::Job> SegmentScorer::MakeJob(SpeechSegment segment,
                                                            FrontendState& state) const {
  if (model_.frontend->needs_even_level()) LevelSegment(segment.samples, model_.sample_rate());
  FrontendOutput input = model_.frontend->Compute(segment.samples, state);
  const int64_t first_frame =
      segment.start / model_.frame_step() + input.first_row / model_.encoder->subsampling();
  return std::make_shared<SegmentBatcher::Job>(
      SegmentBatcher::Job{std::move(input.rows), {{}, first_frame, segment.continues}});
}

void SegmentScorer::Submit(SpeechSegment segment, SegmentBatcher& batcher,
                           std::span<const float> context) {
  segment.samples.insert(segment.samples.begin(), context.begin(), context.end());
  jobs_.push_back({MakeJob(std::move(segment), frontend_state_),
                   static_cast<int>(context.size() / model_.frame_step())});
  batcher.Submit(jobs_.back().job);
}

void SegmentScorer::SubmitInput(Matrix input, SegmentBatcher& batcher) {
  jobs_.push_back(
      {std::make_shared<SegmentBatcher::Job>(SegmentBatcher::Job{std::move(input), {}}), 0});
  batcher.Submit(jobs_.back().job);
}

void SegmentScorer::Collect(std::deque<ScoreChunk>& chunks) {
  std::vector<ScoreChunk> joined;
  for (; !jobs_.empty() && jobs_.front().job->is_done; jobs_.pop_front()) {
    const auto& [job, context_frames] = jobs_.front();
    if (const std::optional<Error>& failure = job->failure) throw Error(*failure);
    job->result.scores.DropRows(std::min(context_frames, job->result.scores.rows()));
    joiner_.Add(std::move(job->result), joined);
  }
  std::ranges::move(joined, std::back_inserter(chunks));
}

void OfflineScorer::Push(std::span<const float> samples, bool were_rounded,
                         SegmentBatcher& batcher) {
  vad_.SetRounded(were_rounded);
  for (SpeechSegment& segment : vad_.Push(samples)) Submit(std::move(segment), batcher);
}

void OfflineScorer::Cut(SegmentBatcher& batcher) {
  for (SpeechSegment& segment : vad_.Push({})) Submit(std::move(segment), batcher);
}

// Segments are shorter than a recording's, as the listener waits while one is scored.
WindowScorer::WindowScorer(const AcousticModel& model, double endpoint_silence,
                           double longest_segment)
    : SegmentScorer(model),
      endpointer_(model.sample_rate(), model.frame_step(), endpoint_silence,
                  std::min(longest_segment, std::max(12.0, 2 * endpoint_silence))),
      scored_(endpoint_silence, model.frame_shift()) {}

void WindowScorer::Push(std::span<const float> samples, bool were_rounded,
                        SegmentBatcher& batcher) {
  endpointer_.SetRounded(were_rounded);
  Take(endpointer_.Push(samples), batcher);
}

// A few words between two pauses are misheard without the sentence that they belong to.
std::span<const float> WindowScorer::ContextFor(const SpeechSegment& segment) const {
  constexpr int64_t kMostSeconds = 3;
  constexpr int64_t kEnoughSeconds = 6;
  constexpr int64_t kLongestGap = 2;
  const int64_t rate = model_.sample_rate();
  const int64_t gap = segment.start - last_.start - std::ssize(last_.samples);
  if (!model_.frontend->needs_even_level() || gap > kLongestGap * rate) return {};
  const int64_t count = std::min({kMostSeconds * rate, std::ssize(last_.samples),
                                  kEnoughSeconds * rate - std::ssize(segment.samples)});
  return std::span(last_.samples)
      .last(std::max<int64_t>(count, 0) / model_.frame_step() * model_.frame_step());
}

void WindowScorer::Take(const std::vector<SpeechPiece>& pieces, SegmentBatcher& batcher) {
  for (const SpeechPiece& piece : pieces) {
    if (open_.samples.empty()) open_.start = piece.start;
    open_.samples.insert(open_.samples.end(), piece.samples.begin(), piece.samples.end());
    if (piece.then == SpeechPiece::Then::kGoesOn) continue;
    SpeechSegment segment = std::exchange(open_, {});
    segment.continues = piece.then == SpeechPiece::Then::kOverlong;
    const int64_t length = std::ssize(segment.samples);
    if (segment.continues) {
      const int64_t done = length * 4 / 5 / model_.frame_step() * model_.frame_step();
      open_ = {segment.start + done, {segment.samples.begin() + done, segment.samples.end()}};
    } else {
      segment.samples.resize(std::clamp<int64_t>(piece.end - segment.start, 0, length));
    }
    previewed_ = std::ssize(open_.samples);
    // Otherwise the words would depend on which other streams share the batch.
    const bool runs_alone = !model_.encoder->is_batch_invariant();
    if (runs_alone) batcher.Flush();
    Submit(segment, batcher, ContextFor(segment));
    last_ = segment.continues ? SpeechSegment() : std::move(segment);
    if (runs_alone) batcher.Flush();
  }
}

void WindowScorer::Collect(std::deque<ScoreChunk>& chunks) {
  if (!is_waiting()) return;
  std::deque<ScoreChunk> joined;
  SegmentScorer::Collect(joined);
  for (const ScoreChunk& chunk : joined) {
    scored_.Add(chunk.scores, chunk.first_frame, chunks);
    scored_.Flush(chunk.continues, chunks);
  }
  tentative_ = joiner_.held();
  has_news_ = true;
}

const ScoreChunk* WindowScorer::PollTentative() {
  return std::exchange(has_news_, false) ? &tentative_ : nullptr;
}

double WindowScorer::unpreviewed_seconds() const {
  return static_cast<double>(std::ssize(open_.samples) - previewed_) / model_.sample_rate();
}

void WindowScorer::Preview(SegmentBatcher& batcher) {
  constexpr int64_t kWindow = 4;  // Seconds.
  constexpr int64_t kLeastOverlap = 1;
  const int64_t rate = model_.sample_rate();
  const int64_t length = std::ssize(open_.samples);
  if (is_waiting() || length == previewed_) return;
  const int64_t wanted = std::min(length - kWindow * rate, previewed_ - kLeastOverlap * rate);
  const int64_t from = std::max<int64_t>(wanted, 0) / model_.frame_step() * model_.frame_step();
  FrontendState state = frontend_state_;
  const auto job =
      MakeJob({open_.start + from, {open_.samples.begin() + from, open_.samples.end()}}, state);
  batcher.Submit(job);
  batcher.Flush();
  if (const std::optional<Error>& failure = job->failure) throw Error(*failure);

  // A window that holds all of the segment replaces the earlier windows.
  if (from == 0) tentative_ = joiner_.held();
  OverlapJoiner joiner;
  std::vector<ScoreChunk> parts;
  tentative_.continues = true;
  if (!tentative_.scores.empty()) joiner.Add(std::move(tentative_), parts);
  joiner.Add(std::move(job->result), parts);
  tentative_ = {{}, parts[0].first_frame, true};
  for (const ScoreChunk& part : parts) tentative_.scores.AppendRows(part.scores);
  previewed_ = length;
  has_news_ = true;
}

}  // namespace hearken
