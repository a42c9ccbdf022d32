#include "recognizer/segment-search.h"

#include <algorithm>
#include <cmath>

#include "text/text-breaks.h"

namespace hearken {
namespace {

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

Transcript Search(PosteriorDecoder& decoder, ConstMatrixView scores) {
  if (const auto hypotheses = decoder.Search(scores)) return decoder.Describe(*hypotheses);
  Transcript nothing;
  nothing.partial = true;
  return nothing;
}

}  // namespace

PieceDecoder::PieceDecoder(const GraphDirectory& graph, const DecoderSettings& settings,
                           const Hotwords* hotwords)
    : graph_(graph),
      settings_(settings),
      hotwords_(hotwords),
      decoder_(graph, settings, hotwords) {}

void PieceDecoder::Add(const Piece& piece, Transcript& transcript) {
  if (!open_.empty()) {
    Join(piece, transcript);
  } else {
    open_start_ = piece.start;
    if (piece.continues) open_ = piece.frames;
  }
  if (piece.continues) return;
  const Matrix joined = std::exchange(open_, {});
  const Matrix& scores = joined.empty() ? piece.frames : joined;
  if (!scores.empty()) Append(Search(decoder_, scores), transcript);
}

Transcript PieceDecoder::Decode(std::span<const Piece> pieces) {
  Transcript transcript;
  for (const Piece& piece : pieces) Add(piece, transcript);
  return transcript;
}

// Where speech has no pause, the pieces' scores are joined into one sequence, and that is cut
// between two words. So each frame gives its words exactly once.
void PieceDecoder::Join(const Piece& piece, Transcript& transcript) {
  const Matrix& scores = piece.frames;
  const int overlap_begin =
      std::min(static_cast<int>(std::lround((piece.start - open_start_) / settings_.frame_shift)),
               open_.rows());
  const int settled = SettleWords(overlap_begin, transcript);
  const int seam = FindSeam(open_.View().Rows(overlap_begin, open_.rows() - overlap_begin), scores);
  const int cols = open_.cols();
  std::vector<float> values(open_.data() + ptrdiff_t{settled} * cols,
                            open_.data() + ptrdiff_t{overlap_begin + seam} * cols);
  values.insert(values.end(), scores.values().begin() + ptrdiff_t{seam} * cols,
                scores.values().end());
  open_ = Matrix(overlap_begin - settled + scores.rows(), cols, std::move(values));
  open_start_ += settled * settings_.frame_shift;
}

// Appends the words before the widest gap in the second half of the first `limit` open frames.
// Returns the frame in the middle of that gap.
int PieceDecoder::SettleWords(int limit, Transcript& transcript) {
  if (!timed_decoder_) {
    DecoderSettings timed = settings_;
    timed.times = true;
    timed_decoder_.emplace(graph_, timed, hotwords_);
  }
  Transcript found = Search(*timed_decoder_, open_);
  std::vector<Transcript::Word>& words = found.words;
  const auto frame_at = [shift = settings_.frame_shift](double seconds) {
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

void PieceDecoder::Append(Transcript found, Transcript& transcript) const {
  for (Transcript::Word& word : found.words) {
    word.start += open_start_;
    word.end += open_start_;
    if (transcript.duration > 0) word.end = std::min(word.end, transcript.duration);
    if (!transcript.words.empty())
      word.follows_space = !IsWrittenJoined(transcript.words.back().text, word.text);
    transcript.words.push_back(std::move(word));
  }
  transcript.partial = transcript.partial || found.partial;
}

}  // namespace hearken
