#include "recognizer/transcriber.h"

#include "audio/vad-segmenter.h"

namespace hearken {
namespace {

// Enough pieces to keep the recurrence busy, and few enough frames to bound the memory.
constexpr size_t kBatchPieces = 16;
constexpr int64_t kBatchFrames = 6000;

DecoderSettings WithFrameShift(DecoderSettings settings, const AcousticModel& model) {
  settings.frame_shift = model.frame_shift();
  return settings;
}

}  // namespace

DecoderSettings ModelDecoderSettings() {
  DecoderSettings settings;
  settings.beam = 18;
  settings.max_active = 5000;
  return settings;
}

void ForEachPiece(const SampleSource& source, const AudioScorer& scorer, double& seconds,
                  const std::function<void(Piece input)>& take, double longest_seconds) {
  const double rate = scorer.model().sample_rate();
  VadSegmenter segmenter(scorer.model().sample_rate(), scorer.model().frame_step(),
                         longest_seconds);
  DoubleMatrix history;
  int64_t length = 0;
  for (bool more = true; more;) {
    const std::vector<float> samples = source();
    more = !samples.empty();
    length += std::ssize(samples);
    seconds = static_cast<double>(length) / rate;
    for (const SpeechSegment& piece : segmenter.Push(samples)) {
      take({scorer.MakeInput(piece.samples, &history), static_cast<double>(piece.start) / rate,
            piece.continues});
    }
  }
}

Transcriber::Transcriber(const ModelDirectory& model, Backend& backend,
                         const DecoderSettings& settings, const Hotwords* hotwords,
                         double longest_piece_seconds)
    : longest_piece_(longest_piece_seconds),
      language_(model.graph().settings().language),
      scorer_(model.acoustic(), backend),
      decoder_(model.graph(), WithFrameShift(settings, model.acoustic()), hotwords) {}

void Transcriber::Add(const SampleSource& source, Transcript& transcript) {
  transcript.language = language_;
  const auto take = [&](Piece input) {
    batch_frames_ += input.frames.rows();
    pieces_.push_back(std::move(input));
    transcripts_.push_back(&transcript);
    if (pieces_.size() == kBatchPieces || batch_frames_ >= kBatchFrames) Flush();
  };
  ForEachPiece(source, scorer_, transcript.duration, take, longest_piece_);
}

void Transcriber::Flush() {
  std::vector<Matrix> inputs;
  inputs.reserve(pieces_.size());
  for (Piece& piece : pieces_) inputs.push_back(std::move(piece.frames));
  for (size_t i = 0; Matrix & scores : scorer_.ScoreInputs(inputs)) {
    scorer_.ApplyPriors(scores);
    pieces_[i].frames = std::move(scores);
    decoder_.Add(pieces_[i], *transcripts_[i]);
    ++i;
  }
  pieces_.clear();
  transcripts_.clear();
  batch_frames_ = 0;
}

}  // namespace hearken
