#include "report/recording-parts.h"

#include <utility>

#include "recognizer/tuning/word-errors.h"
#include "text/text-breaks.h"

namespace hearken {
namespace {

// The scores that one run of the search made final, and their words.
struct Segment {
  ScoreChunk chunk;
  Transcript transcript;
};

std::vector<Segment> DecodeSegments(const GraphDirectory& graph, const DecoderSettings& settings,
                                    std::vector<ScoreChunk> chunks) {
  SegmentSearch search(graph, settings, nullptr);
  std::vector<Segment> segments;
  ScoreChunk pending;
  for (ScoreChunk& chunk : chunks) {
    ScoreChunk open = pending;
    if (open.scores.empty()) open.first_frame = chunk.first_frame;
    if (!chunk.scores.empty()) open.scores.AppendRows(chunk.scores);
    Transcript transcript;
    for (Transcript& sentence : search.Add(chunk, pending)) transcript.Extend(std::move(sentence));
    chunk = {};
    const int frames = open.scores.rows() - pending.scores.rows();
    if (frames == 0) continue;
    segments.push_back(
        {{Matrix(std::as_const(open.scores).View().Rows(0, frames)), open.first_frame},
         std::move(transcript)});
  }
  return segments;
}

// Hands out the reference in the order of its alignment with the result.
class AlignedReference {
 public:
  AlignedReference(std::span<const std::string> words, std::span<const Segment> segments,
                   const std::string& language) {
    for (const std::string& word : words) {
      bool is_first = true;
      for (std::string& unit : SplitForScoring({&word, 1})) {
        units_.push_back(std::move(unit));
        starts_word_.push_back(std::exchange(is_first, false));
      }
    }
    Transcript whole;
    for (const Segment& segment : segments) whole.Extend(segment.transcript);
    edits_ = AlignUnits(units_, ScoringUnits(whole), language);
  }

  // Appends what is aligned with the next `heard` units of the result.
  void TakeHeard(size_t heard, std::vector<std::string>& words) {
    while (heard > 0) {
      heard -= edits_[next_edit_] == Edit::kDeletion ? 0 : 1;
      TakeEdit(words);
    }
  }

  void TakeDeleted(std::vector<std::string>& words) {
    while (!is_at_end() && edits_[next_edit_] == Edit::kDeletion) TakeEdit(words);
  }

  bool is_at_end() const { return next_edit_ == edits_.size(); }
  bool is_between_right_words() const {
    return next_edit_ > 0 && !is_at_end() && edits_[next_edit_ - 1] == Edit::kCorrect &&
           edits_[next_edit_] == Edit::kCorrect;
  }

 private:
  void TakeEdit(std::vector<std::string>& words) {
    if (edits_[next_edit_++] == Edit::kInsertion) return;
    if (words.empty() || starts_word_[next_unit_]) words.emplace_back();
    words.back() += units_[next_unit_++];
  }

  std::vector<std::string> units_;
  std::vector<bool> starts_word_;
  std::vector<Edit> edits_;
  size_t next_edit_ = 0;
  size_t next_unit_ = 0;
};

}  // namespace

std::vector<RecordingPart> SplitRecording(const GraphDirectory& graph,
                                          const DecoderSettings& settings,
                                          std::span<const std::string> reference,
                                          std::vector<ScoreChunk> chunks) {
  constexpr double kLongestPart = 30;  // Seconds.
  std::vector<Segment> segments = DecodeSegments(graph, settings, std::move(chunks));
  AlignedReference aligned(reference, segments, graph.settings().language);
  const bool is_grammar = graph.IsClosed();
  const auto seconds = [&](int64_t frame) {
    return static_cast<double>(frame) * settings.frame_shift;
  };
  const auto end_of = [&](const ScoreChunk& chunk) {
    return seconds(chunk.first_frame + chunk.scores.rows());
  };

  std::vector<RecordingPart> parts(1);
  for (Segment& segment : segments) {
    RecordingPart& last = parts.back();
    // Deleted words at a pause go to a segment in which nothing was heard, or else to the earlier.
    if (!segment.transcript.words.empty()) aligned.TakeDeleted(last.reference);
    const bool has_words = !last.reference.empty() || !last.transcript.words.empty();
    if (has_words && !last.chunks.empty() && !aligned.is_at_end() &&
        (is_grammar || aligned.is_between_right_words() ||
         end_of(segment.chunk) - last.start > kLongestPart)) {
      const double middle = (end_of(last.chunks.back()) + seconds(segment.chunk.first_frame)) / 2;
      parts.emplace_back().start = middle;
    }
    RecordingPart& part = parts.back();
    aligned.TakeHeard(ScoringUnits(segment.transcript).size(), part.reference);
    part.transcript.Extend(std::move(segment.transcript));
    part.chunks.push_back(std::move(segment.chunk));
  }
  aligned.TakeDeleted(parts.back().reference);
  return parts;
}

}  // namespace hearken
