#include "recognizer/stream/stream.h"

#include <algorithm>
#include <utility>

#include "recognizer/stream/chunk-scorer.h"
#include "recognizer/stream/segment-scorer.h"

namespace hearken {
namespace {

std::unique_ptr<Scorer> MakeScorer(const AcousticModel& model, const StreamOptions& options) {
  const std::optional<double>& silence = options.endpoint_silence;
  if (model.streams()) {
    return std::make_unique<ChunkScorer>(model, silence.value_or(Endpointer::kUsualSilence),
                                         options.longest_segment, silence.has_value());
  }
  if (silence) return std::make_unique<WindowScorer>(model, *silence, options.longest_segment);
  return std::make_unique<OfflineScorer>(model, options.longest_segment);
}

}  // namespace

Stream::Stream(const AcousticModel& model, const StreamOptions& options)
    : model_(model), options_(options), scorer_(MakeScorer(model, options)) {}

Stream::Stream(SegmentBatcher& batcher, const StreamOptions& options)
    : Stream(batcher.model(), options) {
  MoveTo(batcher);
}

void Stream::Accept(std::span<const float> samples, bool were_rounded) {
  HEARKEN_CHECK(!is_finished_);
  length_ += std::ssize(samples);
  if (!samples.empty()) scorer_->Push(samples, were_rounded, *batcher_);
}

void Stream::AcceptInput(Matrix input) {
  HEARKEN_CHECK(!is_finished_ && length_ == 0);
  auto scorer = std::make_unique<OfflineScorer>(model_, options_.longest_segment);
  scorer->SubmitInput(std::move(input), *batcher_);
  scorer_ = std::move(scorer);
}

void Stream::EndUtterance() {
  HEARKEN_CHECK(options_.endpoint_silence.has_value());
  scorer_->Cut(*batcher_);
}

void Stream::Finish() {
  if (!std::exchange(is_finished_, true)) scorer_->Cut(*batcher_);
}

void Stream::KeepWithinAudio(Transcript& transcript) const {
  transcript.duration = seconds();
  for (Transcript::Word& word : transcript.words) {
    if (length_ > 0) word.end = std::min(word.end, seconds());
  }
}

void Stream::SearchNextChunk() {
  ScoreChunk chunk = std::move(chunks_.front());
  chunks_.pop_front();
  if (options_.keep_scores) found_.push_back({{}, {chunk}});
  if (options_.search == nullptr) return;
  batcher_->priors().Apply(chunk.scores);
  for (Transcript& sentence : options_.search->Add(chunk, pending_)) {
    found_.push_back({{}, {}, !chunk.continues});
    found_.back().transcript.Extend(std::move(sentence));
  }
}

std::optional<Stream::Update> Stream::PollUtterance() {
  scorer_->Collect(chunks_);
  while (found_.empty() && !chunks_.empty()) SearchNextChunk();
  if (found_.empty()) return std::nullopt;
  Update update = std::move(found_.front());
  found_.pop_front();
  KeepWithinAudio(update.transcript);
  return update;
}

Stream::Update Stream::Poll() {
  Update all;
  while (std::optional<Update> next = PollUtterance()) {
    all.transcript.Extend(std::move(next->transcript));
    std::ranges::move(next->scores, std::back_inserter(all.scores));
    all.is_endpoint = next->is_endpoint;
  }
  all.transcript.duration = seconds();
  all.ended = is_finished_ && !scorer_->is_waiting();
  return all;
}

std::optional<Transcript> Stream::PollPartial() {
  const ScoreChunk* tentative = scorer_->PollTentative();
  if (tentative == nullptr || options_.search == nullptr) return std::nullopt;
  Matrix scores = tentative->scores;
  batcher_->priors().Apply(scores);
  ScoreChunk whole = pending_;
  if (whole.scores.empty()) whole.first_frame = tentative->first_frame;
  whole.scores.AppendRows(scores);
  Transcript transcript;
  transcript.Extend(options_.search->SearchSoFar(whole));
  KeepWithinAudio(transcript);
  return transcript;
}

}  // namespace hearken
