#include "align/pieces.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hearken {
namespace {

// In seconds. A pause here is the time between two words' spikes.
constexpr double kLongestPiece = 15;
constexpr double kShortestPause = 0.15;
constexpr double kLongPause = 1;
constexpr double kPauseWithoutMarks = 0.7;  // Ends a sentence, in a text that shows no ends.
constexpr double kSlowestUnit = 0.25;
constexpr double kMargin = 0.45;
constexpr double kShortestBesideGap = 2;

// Speech that the text lacks, or a misfit, counts once it costs as much as so many wrong units.
constexpr double kUnitsOfSpeech = 4;
// A unit may cost this share of the way from the usual cost to that of chance, and still fit.
constexpr double kAllowedShare = 0.4;

// Words from `first` to `end` - 1.
struct Words {
  int32_t first;
  int32_t end;
};

class Cutter {
 public:
  Cutter(const LongAlignment& alignment, const std::vector<bool>& ends_sentence, double frame_shift,
         double duration)
      : alignment_(alignment),
        words_(alignment.words),
        ends_sentence_(ends_sentence),
        shift_(frame_shift),
        duration_(duration),
        contrast_(std::max(alignment.chance_cost - alignment.usual_cost, 1e-3)) {}

  std::vector<Piece> Run() && {
    const auto count = static_cast<int32_t>(words_.size());
    const bool has_marks =
        2 * kLongestPiece * static_cast<double>(std::ranges::count(ends_sentence_, true)) >
        duration_;
    for (int32_t first = 0, end = 1; first < count; ++end) {
      const bool cuts = end == count || IsSaid(end) != IsSaid(end - 1) || HasSpeechBefore(end) ||
                        Pause(end) >= (ends_sentence_[end - 1] ? kShortestPause
                                       : has_marks             ? kLongPause
                                                               : kPauseWithoutMarks);
      if (!cuts) continue;
      if (HasSpeechBefore(first)) AddUnwritten(first);
      Divide({std::exchange(first, end), end});
    }
    if (HasSpeechBefore(count)) AddUnwritten(count);
    SkipFragments();
    return std::move(pieces_);
  }

 private:
  bool IsSaid(int32_t word) const { return words_[word].end > words_[word].begin; }
  double Start(int32_t word) const {
    return word < std::ssize(words_) ? words_[word].begin * shift_ : duration_;
  }
  double End(int32_t word) const { return word >= 0 ? words_[word].end * shift_ : 0; }
  double Pause(int32_t next) const { return Start(next) - End(next - 1); }

  double PauseCost(int32_t next) const {
    return next < std::ssize(words_) ? words_[next].pause_cost : alignment_.last_pause_cost;
  }

  bool HasSpeechBefore(int32_t word) const {
    return Pause(word) >= 2 * kShortestPause &&
           PauseCost(word) > kUnitsOfSpeech * alignment_.chance_cost;
  }

  // Where a piece that starts or ends with that word does.
  double StartOfPiece(int32_t word) const {
    const double limit = HasSpeechBefore(word) ? words_[word].pause_begin * shift_ : End(word - 1);
    return std::max(Start(word) - kMargin, limit == 0 ? 0 : (limit + Start(word)) / 2);
  }
  double EndOfPiece(int32_t word) const {
    int32_t next = word + 1;
    while (next < std::ssize(words_) && !IsSaid(next)) ++next;
    const double limit = HasSpeechBefore(next) ? words_[word].pause_end * shift_ : Start(next);
    return std::min(End(word) + kMargin, limit >= duration_ ? duration_ : (End(word) + limit) / 2);
  }

  void AddUnwritten(int32_t next) {
    pieces_.push_back({pieces_.empty() ? 0 : pieces_.back().end,
                       next < std::ssize(words_) ? StartOfPiece(next) : duration_, next, next,
                       SkipReason::kUntranscribed});
  }

  // A few words of a wrong sentence may fit by chance, and the rest of its speech is then a gap.
  void SkipFragments() {
    const auto is_gap = [&](size_t i) {
      return i < pieces_.size() && (pieces_[i].skip_reason == SkipReason::kUntranscribed ||
                                    pieces_[i].skip_reason == SkipReason::kUnspoken);
    };
    for (size_t i = 0; i < pieces_.size(); ++i) {
      if (pieces_[i].skip_reason != SkipReason::kNone ||
          pieces_[i].end - pieces_[i].start >= kShortestBesideGap)
        continue;
      const WordFit& first = words_[pieces_[i].first_word];
      const WordFit& last = words_[pieces_[i].end_word - 1];
      if ((is_gap(i - 1) && (first.begin - first.pause_begin) * shift_ < kPauseWithoutMarks) ||
          (is_gap(i + 1) && (last.pause_end - last.end) * shift_ < kPauseWithoutMarks))
        pieces_[i].skip_reason = SkipReason::kFragment;
    }
  }

  // By its worst run of words. Text that is forced on music has a few cheap spikes, far apart.
  bool Misfits(Words range) const {
    const double allowed = alignment_.usual_cost + kAllowedShare * contrast_;
    double sum = 0;
    double worst = 0;
    int32_t spelled = 0;
    for (int32_t word = range.first; word < range.end; ++word) {
      const WordFit& fit = words_[word];
      if (!fit.is_wildcard && End(word) - Start(word) > kLongPause + kSlowestUnit * fit.units)
        return true;
      sum = std::max(
          0.0, sum + fit.cost + (word > range.first ? fit.pause_cost : 0) - allowed * fit.units);
      worst = std::max(worst, sum);
      spelled += fit.is_wildcard ? 0 : fit.units;
    }
    return spelled == 0 || worst > std::min(kUnitsOfSpeech, spelled / 4.0) * alignment_.chance_cost;
  }

  // At the best pauses, until each part is short enough and either fits or has no more pauses.
  void Divide(Words whole) {
    for (std::vector<Words> left{whole}; !left.empty();) {
      const Words range = left.back();
      left.pop_back();
      if (!IsSaid(range.first)) {
        const double at = pieces_.empty() ? 0 : pieces_.back().end;
        pieces_.push_back({at, at, range.first, range.end, SkipReason::kUnspoken});
        continue;
      }
      const bool is_doubtful = Misfits(range);
      const double seconds = End(range.end - 1) - Start(range.first);
      const int32_t cut = BestCut(range);
      if (cut > range.first &&
          (seconds > kLongestPiece ||
           (is_doubtful && seconds > kLongestPiece / 3 && Pause(cut) >= 2 * kShortestPause))) {
        left.push_back({cut, range.end});
        left.push_back({range.first, cut});
        continue;
      }
      pieces_.push_back(
          {StartOfPiece(range.first), EndOfPiece(range.end - 1), range.first, range.end,
           is_doubtful || seconds > kLongestPiece ? SkipReason::kMismatch : SkipReason::kNone});
    }
  }

  // The word after the longest pause, with a preference for the middle.
  int32_t BestCut(Words range) const {
    int32_t best = range.first;
    double most = -1;
    const double start = Start(range.first);
    const double seconds = End(range.end - 1) - start;
    for (int32_t word = range.first + 1; word < range.end; ++word) {
      const double share = (Start(word) - start) / seconds;
      const double merit =
          (Pause(word) + shift_ + (ends_sentence_[word - 1] ? kShortestPause : 0)) *
          std::sqrt(share * (1 - share));
      if (merit <= most) continue;
      most = merit;
      best = word;
    }
    return best;
  }

  const LongAlignment& alignment_;
  const std::deque<WordFit>& words_;
  const std::vector<bool>& ends_sentence_;
  double shift_;
  double duration_;
  double contrast_;
  std::vector<Piece> pieces_;
};

}  // namespace

std::vector<Piece> CutIntoPieces(const LongAlignment& alignment,
                                 const std::vector<bool>& ends_sentence, double frame_shift,
                                 double duration) {
  if (alignment.words.empty())
    return {{0, duration, 0, static_cast<int32_t>(ends_sentence.size()), SkipReason::kMismatch}};
  return Cutter(alignment, ends_sentence, frame_shift, duration).Run();
}

}  // namespace hearken
