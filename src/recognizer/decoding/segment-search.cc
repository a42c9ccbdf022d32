#include "recognizer/decoding/segment-search.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

namespace hearken {
namespace {

// The middle of the longest run of likely blanks between two units, if it has that many frames.
std::optional<int> FindPause(const Matrix& scores, double least_frames) {
  std::optional<int> middle;
  int last_unit = -1;
  for (int frame = 0; frame < scores.rows(); ++frame) {
    if (scores(frame, 0) > -std::numbers::ln2_v<float>) continue;
    if (last_unit >= 0 && frame - last_unit > std::max(least_frames, 1.0)) {
      least_frames = frame - last_unit;
      middle = (last_unit + frame + 1) / 2;
    }
    last_unit = frame;
  }
  return middle;
}

}  // namespace

DecoderSettings ModelDecoderSettings() {
  DecoderSettings settings;
  settings.beam = 18;
  settings.max_active = 5000;
  return settings;
}

SegmentSearch::SegmentSearch(const GraphDirectory& graph, const DecoderSettings& settings,
                             const Hotwords* hotwords)
    : graph_(graph),
      settings_(settings),
      hotwords_(hotwords),
      decoder_(graph, settings, hotwords) {}

std::vector<Transcript> SegmentSearch::Add(const ScoreChunk& chunk, ScoreChunk& pending) {
  if (pending.scores.empty()) {
    if (!chunk.continues) return SearchSentences(chunk);
    pending = chunk;
  } else {
    pending.scores.AppendRows(chunk.scores);
  }
  pending.continues = chunk.continues;
  if (!chunk.continues) return SearchSentences(std::exchange(pending, {}));
  constexpr double kLeastToSettle = 2;  // Seconds. Less may have no gap between words.
  if (pending.scores.rows() * settings_.frame_shift < kLeastToSettle) return {Transcript()};
  return {SettleWords(pending)};
}

Transcript SegmentSearch::Decode(std::span<const ScoreChunk> chunks) {
  Transcript transcript;
  ScoreChunk pending;
  for (const ScoreChunk& chunk : chunks) {
    for (Transcript& part : Add(chunk, pending)) transcript.Extend(std::move(part));
  }
  return transcript;
}

Transcript SegmentSearch::Search(PosteriorDecoder& decoder, const ScoreChunk& chunk) const {
  Transcript found;
  if (chunk.scores.empty()) return found;
  if (const auto hypotheses = decoder.Search(chunk.scores)) {
    found = decoder.Describe(*hypotheses, chunk.continues);
  } else {
    found.partial = true;
  }
  MoveInTime(found, chunk);
  return found;
}

void SegmentSearch::MoveInTime(Transcript& transcript, const ScoreChunk& chunk) const {
  const double start = static_cast<double>(chunk.first_frame) * settings_.frame_shift;
  const auto move = [&](std::vector<Transcript::Word>& words) {
    for (Transcript::Word& word : words) {
      word.start += start;
      word.end += start;
    }
  };
  move(transcript.words);
  for (Transcript::Alternative& alternative : transcript.alternatives) move(alternative.words);
}

Transcript SegmentSearch::SearchSoFar(const ScoreChunk& chunk) {
  if (chunk.scores.empty()) return {};
  if (!partial_decoder_) {
    DecoderSettings quick = settings_;
    quick.times = quick.keep_lattice = false;
    quick.alternatives = 0;
    partial_decoder_.emplace(graph_, quick, hotwords_);
  }
  Transcript found = partial_decoder_->SearchSoFar(chunk.scores);
  MoveInTime(found, chunk);
  return found;
}

// Cuts what a grammar rejects at its longest pause, again and again.
void SegmentSearch::SearchParts(const ScoreChunk& chunk, std::vector<Transcript>& parts) {
  constexpr double kShortestPause = 0.3;
  Transcript whole = Search(decoder_, chunk);
  const std::optional<int> cut =
      whole.rejected ? FindPause(chunk.scores, kShortestPause / settings_.frame_shift)
                     : std::nullopt;
  if (!cut) return parts.push_back(std::move(whole));
  for (const auto& [begin, end] : {std::pair(0, *cut), std::pair(*cut, chunk.scores.rows())})
    SearchParts({Matrix(chunk.scores.View().Rows(begin, end - begin)), chunk.first_frame + begin},
                parts);
}

// A segment may be several sentences of a grammar. Most of its parts must be, or else commands
// would be picked out of other speech.
std::vector<Transcript> SegmentSearch::SearchSentences(const ScoreChunk& chunk) {
  std::vector<Transcript> parts;
  SearchParts(chunk, parts);
  if (parts.size() == 1) return parts;
  const auto sentences =
      std::ranges::count_if(parts, [](const Transcript& part) { return !part.words.empty(); });
  if (sentences > 0 && sentences >= 4 * std::ranges::count_if(parts, &Transcript::rejected))
    return parts;
  parts = {Transcript()};
  parts[0].rejected = true;
  return parts;
}

// Where speech has no pause, the scores are cut between two words, so each frame gives its words
// exactly once. The cut is at the widest gap that has much before it and some speech after.
Transcript SegmentSearch::SettleWords(ScoreChunk& pending) {
  if (!timed_decoder_) {
    DecoderSettings timed = settings_;
    timed.times = true;
    timed.alternatives = std::min(timed.alternatives, 1);
    timed_decoder_.emplace(graph_, timed, hotwords_);
  }
  Transcript found = Search(*timed_decoder_, pending);
  std::vector<Transcript::Word>& words = found.words;
  const auto frame_at = [&](double seconds) {
    return static_cast<int>(std::llround(seconds / settings_.frame_shift) - pending.first_frame);
  };
  const int frames = pending.scores.rows();
  const int limit = frames - frames / 5;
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
  // Other readings would not all have a gap at the cut.
  for (Transcript::Alternative& best : found.alternatives) {
    best.text = found.Text();
    best.words = words;
  }
  pending.scores = Matrix(std::as_const(pending.scores).View().Rows(cut, frames - cut));
  pending.first_frame += cut;
  return found;
}

}  // namespace hearken
