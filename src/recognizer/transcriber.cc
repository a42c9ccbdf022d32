#include "recognizer/transcriber.h"

#include <algorithm>
#include <cmath>

#include "audio/pause-cutter.h"

namespace hearken {
namespace {

// Enough pieces to keep the recurrence busy, and few enough frames to bound the memory.
constexpr size_t kBatchPieces = 16;
constexpr int64_t kBatchFrames = 6000;

DecoderSettings Adapt(DecoderSettings settings, const AcousticModel& model, bool times) {
  settings.frame_shift = model.frame_shift();
  settings.times = times;
  return settings;
}

// Two runs of the network cover the same frames, and may place a unit a frame apart. Returns the
// frame, away from the ends, around which both are surest of the blank.
int FindSeam(ConstMatrixView earlier, ConstMatrixView later) {
  const int frames = std::min(earlier.rows(), later.rows());
  int seam = frames / 2;
  float best = -INFINITY;
  for (int frame = std::max(2, frames / 4); frame + 2 <= frames * 3 / 4; ++frame) {
    float blank = 0;
    for (int near = frame - 2; near < frame + 2; ++near) blank += earlier(near, 0) + later(near, 0);
    if (blank > best) {
      best = blank;
      seam = frame;
    }
  }
  return seam;
}

}  // namespace

DecoderSettings ModelDecoderSettings() {
  DecoderSettings settings;
  settings.beam = 18;
  settings.max_active = 5000;
  return settings;
}

Transcriber::Transcriber(const ModelDirectory& model, Backend& backend,
                         const DecoderSettings& settings, const Hotwords* hotwords,
                         double longest_piece_seconds)
    : model_(model.acoustic()),
      longest_piece_(longest_piece_seconds),
      scorer_(model_, backend),
      decoder_(model.graph(), Adapt(settings, model_, settings.times), hotwords),
      timed_decoder_(model.graph(), Adapt(settings, model_, true), hotwords) {}

void Transcriber::Add(const SampleSource& source, Transcript& transcript) {
  PauseCutter cutter(model_.sample_rate(), model_.frame_step(), longest_piece_);
  DoubleMatrix history;
  int64_t length = 0;
  for (bool more = true; more;) {
    const std::vector<float> samples = source();
    more = !samples.empty();
    length += std::ssize(samples);
    transcript.duration = static_cast<double>(length) / model_.sample_rate();
    for (const AudioPiece& piece : cutter.Push(samples)) {
      inputs_.push_back(scorer_.MakeInput(piece.samples, &history));
      places_.push_back({&transcript, piece.start, piece.continues});
      batch_frames_ += inputs_.back().rows();
      if (inputs_.size() == kBatchPieces || batch_frames_ >= kBatchFrames) Flush();
    }
  }
}

void Transcriber::Flush() {
  std::vector<Matrix> scores = scorer_.ScoreInputs(inputs_);
  for (size_t i = 0; i < scores.size(); ++i) {
    const Place& place = places_[i];
    scorer_.ApplyPriors(scores[i]);
    Join(std::move(scores[i]), place.start, *place.transcript);
    if (place.continues || open_.empty()) continue;
    Append(Decode(decoder_), *place.transcript);
    open_ = {};
  }
  inputs_.clear();
  places_.clear();
  batch_frames_ = 0;
}

// Where speech has no pause, the pieces' scores are joined into one sequence, and that is cut
// between two words. So each frame gives its words exactly once.
void Transcriber::Join(Matrix scores, int64_t start, Transcript& transcript) {
  if (open_.empty()) {
    open_ = std::move(scores);
    open_start_ = start;
    return;
  }
  const int overlap_begin =
      std::min(static_cast<int>((start - open_start_) / model_.frame_step()), open_.rows());
  const int settled = SettleWords(overlap_begin, transcript);
  const int seam = FindSeam(open_.View().Rows(overlap_begin, open_.rows() - overlap_begin), scores);
  const int cols = open_.cols();
  std::vector<float> values(open_.data() + ptrdiff_t{settled} * cols,
                            open_.data() + ptrdiff_t{overlap_begin + seam} * cols);
  values.insert(values.end(), scores.values().begin() + ptrdiff_t{seam} * cols,
                scores.values().end());
  open_ = Matrix(overlap_begin - settled + scores.rows(), cols, std::move(values));
  open_start_ += int64_t{settled} * model_.frame_step();
}

// Appends the words before the widest gap in the second half of the first `limit` open frames.
// Returns the frame in the middle of that gap.
int Transcriber::SettleWords(int limit, Transcript& transcript) {
  Transcript found = Decode(timed_decoder_);
  std::vector<Transcript::Word>& words = found.words;
  const auto frame_at = [shift = model_.frame_shift()](double seconds) {
    return static_cast<int>(std::lround(seconds / shift));
  };
  int cut = limit;
  int widest = 0;
  for (size_t i = 0; i <= words.size(); ++i) {
    const int from = std::max(limit / 2, i == 0 ? 0 : frame_at(words[i - 1].end));
    const int to = std::min(limit, i == words.size() ? limit : frame_at(words[i].start));
    if (to - from >= widest) {
      widest = to - from;
      cut = (from + to) / 2;
    }
  }
  std::erase_if(words, [&](const Transcript::Word& word) { return frame_at(word.start) >= cut; });
  found.partial = false;
  Append(std::move(found), transcript);
  return cut;
}

Transcript Transcriber::Decode(PosteriorDecoder& decoder) const {
  if (const auto hypotheses = decoder.Search(open_)) return decoder.Describe(*hypotheses);
  Transcript nothing;
  nothing.partial = true;
  return nothing;
}

void Transcriber::Append(Transcript found, Transcript& transcript) const {
  const double offset = static_cast<double>(open_start_) / model_.sample_rate();
  for (Transcript::Word& word : found.words) {
    word.start += offset;
    word.end = std::min(word.end + offset, transcript.duration);
    transcript.words.push_back(std::move(word));
  }
  transcript.partial = transcript.partial || found.partial;
}

}  // namespace hearken
