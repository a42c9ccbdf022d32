#include "lattice/bayes-risk.h"

#include <algorithm>
#include <cmath>
#include <utility>

// The hypothesis is a row of slots: one for each word, and an empty one before, between and after
// them, where a word of the lattice can be inserted. The forward pass finds, for each state and
// each number of slots, the expected edit distance between the paths into the state and that much
// of the hypothesis. The backward pass retraces its choices, to see what each slot was matched to.
//
// In a long utterance, a state keeps only a band of slots around its best one, so that time and
// memory are linear. Outside its band, a distance is that at the edge plus the words between.

namespace hearken {
namespace {

constexpr int kMostRounds = 100;  // Each lowers the risk, and a handful is usual.
constexpr size_t kMostCellsWithoutBand = size_t{1} << 20;
constexpr size_t kBandSlots = 96;
// Makes an inserted word take an empty slot, where it is counted, rather than none.
constexpr double kTieBreak = 1e-5;
// Distances this close are equal, so that all paths settle a tie in the same way.
constexpr double kRounding = 1e-9;

// An arc or a final weight.
struct Step {
  int32_t source;
  int32_t target;
  int32_t word;
  double share;  // Of the probability that enters the target.
  FrameSpan frames;
};

// The steps that can be reached, in order of target. Final weights lead to one more state.
std::vector<Step> ListSteps(const Lattice& lattice, const LatticeTimes& times) {
  const int32_t end = lattice.state_count();
  // The probability of reaching a state is weight * exp(-cost). With the two kept apart, the
  // shares sum to 1 however large the costs are.
  std::vector<double> costs(end + 1, kInfiniteCost);
  std::vector<double> weights(end + 1);
  costs[lattice.start] = 0;
  weights[lattice.start] = 1;
  std::vector<Step> steps;
  const auto add = [&](Step step, const LatticeWeight& weight) {
    if (costs[step.source] == kInfiniteCost || !weight.possible()) return;
    const double cost = costs[step.source] - std::log(weights[step.source]) + weight.Cost(1);
    double& least = costs[step.target];
    if (cost < least) {
      weights[step.target] *= std::exp(cost - least);
      least = cost;
    }
    weights[step.target] += std::exp(least - cost);
    step.share = cost;
    steps.push_back(step);
  };
  for (size_t i = 0; i < lattice.arcs.size(); ++i) {
    const LatticeArc& arc = lattice.arcs[i];
    add({arc.source, arc.target, arc.word, 0, times.arcs[i]}, arc.weight);
  }
  for (int32_t state = 0; state < end; ++state) add({state, end, 0, 0, {}}, lattice.finals[state]);
  for (Step& step : steps) {
    step.share = std::exp(costs[step.target] - step.share) / weights[step.target];
  }
  std::ranges::stable_sort(steps, {}, &Step::target);
  return steps;
}

// A word, or 0 for none, that was matched to a slot.
struct Candidate {
  int32_t word = 0;
  double posterior = 0;
  FrameSpan frames;  // Summed, with the posteriors as weights.
};

struct Slot {
  int32_t word = 0;
  std::vector<Candidate> candidates;

  Candidate& Find(int32_t wanted) {
    for (Candidate& candidate : candidates) {
      if (candidate.word == wanted) return candidate;
    }
    return candidates.emplace_back(Candidate{wanted, 0, {}});
  }

  void Add(int32_t matched, double posterior, FrameSpan frames) {
    Candidate& candidate = Find(matched);
    candidate.posterior += posterior;
    candidate.frames.begin += posterior * frames.begin;
    candidate.frames.end += posterior * frames.end;
  }
};

class RiskAligner {
 public:
  RiskAligner(const Lattice& lattice, const LatticeTimes& times)
      : steps_(ListSteps(lattice, times)), start_(lattice.start), end_(lattice.state_count()) {}

  // Fills the slots' candidates, and returns the expected edit distance.
  double Align(std::vector<Slot>& slots) {
    words_.clear();
    word_counts_ = {0};
    for (const Slot& slot : slots) {
      words_.push_back(slot.word);
      word_counts_.push_back(word_counts_.back() + (slot.word != 0 ? 1 : 0));
    }
    const size_t columns = slots.size() + 1;
    width_ =
        (end_ + 1) * columns <= kMostCellsWithoutBand ? columns : std::min(columns, kBandSlots);
    before_.resize(width_ + 1);
    row_.resize(width_);
    moves_.resize(width_);
    Forward();
    Backward(slots);
    return Distance(end_, slots.size());
  }

 private:
  enum class Move : uint8_t { kMatch, kSkipWord, kSkipSlot };

  double* Row(std::vector<double>& table, int32_t state) const { return &table[state * width_]; }

  size_t NearestInBand(int32_t state, size_t q) const {
    return std::clamp(q, firsts_[state], firsts_[state] + width_ - 1);
  }

  double Distance(int32_t state, size_t q) {
    const size_t nearest = NearestInBand(state, q);
    return Row(distances_, state)[nearest - firsts_[state]] +
           std::abs(word_counts_[q] - word_counts_[nearest]);
  }

  // The target's band of one row of the edit table, for the paths that end with `step`.
  void Extend(const Step& step) {
    const size_t first = firsts_[step.target];
    const double word_cost = step.word != 0 ? 1 + kTieBreak : 0;
    for (size_t i = first > 0 ? 0 : 1; i <= width_; ++i)
      before_[i] = Distance(step.source, first + i - 1);
    for (size_t i = 0; i < width_; ++i) {
      const size_t q = first + i;
      const double match =
          q == 0 ? kInfiniteCost : before_[i] + (step.word != words_[q - 1] ? 1 : 0);
      const double skip_word = before_[i + 1] + word_cost;
      const double skip_slot = i == 0 ? kInfiniteCost : row_[i - 1] + (words_[q - 1] != 0 ? 1 : 0);
      row_[i] = std::min(std::min(match, skip_word), skip_slot);
      moves_[i] = match <= row_[i] + kRounding       ? Move::kMatch
                  : skip_word <= row_[i] + kRounding ? Move::kSkipWord
                                                     : Move::kSkipSlot;
    }
  }

  // Centres a state's band on the best slot of its likeliest source. Words that the hypothesis
  // lacks leave a run of equal distances, whose middle is taken.
  void PlaceBand(std::span<const Step> entering) {
    const Step& likeliest = *std::ranges::max_element(entering, {}, &Step::share);
    const std::span<const double> row(Row(distances_, likeliest.source), width_);
    const auto is_best = [best = std::ranges::min(row)](double distance) {
      return distance < best + 0.5;
    };
    const size_t best = (std::ranges::find_if(row, is_best) - row.begin() +
                         (row.rend() - std::find_if(row.rbegin(), row.rend(), is_best))) /
                        2;
    const size_t middle = firsts_[likeliest.source] + best;
    firsts_[likeliest.target] =
        std::min(middle - std::min(middle, width_ / 2), word_counts_.size() - width_);
  }

  void Forward() {
    distances_.assign((end_ + 1) * width_, 0);
    firsts_.assign(end_ + 1, 0);
    std::copy_n(word_counts_.begin(), width_, Row(distances_, start_));
    for (auto step = steps_.begin(); step != steps_.end();) {
      const auto last = std::find_if(step, steps_.end(),
                                     [&](const Step& next) { return next.target != step->target; });
      PlaceBand({step, last});
      for (; step != last; ++step) {
        Extend(*step);
        double* after = Row(distances_, step->target);
        for (size_t i = 0; i < width_; ++i) after[i] += step->share * row_[i];
      }
    }
  }

  // An alignment that lies beyond a state's band skips the slots between.
  void AddMass(int32_t state, size_t q, double mass, std::vector<Slot>& slots) {
    const size_t nearest = NearestInBand(state, q);
    for (; q > nearest; --q) slots[q - 1].Add(0, mass, {});
    Row(masses_, state)[nearest - firsts_[state]] += mass;
  }

  // masses_ is the posterior that an alignment passes through each cell.
  void Backward(std::vector<Slot>& slots) {
    masses_.assign(distances_.size(), 0);
    AddMass(end_, slots.size(), 1, slots);
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
      Extend(*step);
      const double* after = Row(masses_, step->target);
      double skipping = 0;
      for (size_t i = width_; i-- > 0;) {
        const size_t q = firsts_[step->target] + i;
        const double mass = std::exchange(skipping, 0) + step->share * after[i];
        if (mass == 0) continue;
        if (moves_[i] == Move::kMatch) {
          AddMass(step->source, q - 1, mass, slots);
          slots[q - 1].Add(step->word, mass, step->frames);
        } else if (moves_[i] == Move::kSkipWord) {
          AddMass(step->source, q, mass, slots);
        } else {
          skipping = mass;
          slots[q - 1].Add(0, mass, {});
        }
      }
    }
    double skipping = 0;
    for (size_t q = width_ - 1; q > 0; --q) {
      skipping += Row(masses_, start_)[q];
      slots[q - 1].Add(0, skipping, {});
    }
  }

  const std::vector<Step> steps_;
  const int32_t start_;
  const int32_t end_;
  std::vector<int32_t> words_;       // Of the slots.
  std::vector<double> word_counts_;  // In the first 0, 1, 2... slots.
  size_t width_ = 0;                 // Of a band.
  std::vector<size_t> firsts_;       // The number of slots at which each state's band starts.
  std::vector<double> distances_;    // [states, width_]
  std::vector<double> masses_;       // [states, width_]
  std::vector<double> before_;  // The source's distances, from one slot before the target's band.
  std::vector<double> row_;
  std::vector<Move> moves_;
};

std::vector<Slot> MakeSlots(std::span<const int32_t> words) {
  std::vector<Slot> slots(1);
  for (const int32_t word : words) {
    if (word != 0) slots.insert(slots.end(), {Slot{word, {}}, Slot{}});
  }
  return slots;
}

// The likeliest word of each slot, if any is likelier than the one that is there.
std::optional<std::vector<int32_t>> BetterWords(std::vector<Slot>& slots) {
  std::vector<int32_t> words;
  bool changed = false;
  for (Slot& slot : slots) {
    Candidate best = slot.Find(slot.word);
    for (const Candidate& candidate : slot.candidates) {
      if (candidate.posterior > best.posterior) best = candidate;
    }
    changed |= best.word != slot.word;
    words.push_back(best.word);
  }
  return changed ? std::optional(std::move(words)) : std::nullopt;
}

// The mean frames of the slot's word. One that no path has there gets those of its rivals.
std::optional<FrameSpan> MeanFrames(Slot& slot) {
  Candidate sum = slot.Find(slot.word);
  if (sum.posterior == 0) {
    for (const Candidate& rival : slot.candidates) {
      if (rival.word != 0 && rival.posterior > sum.posterior) sum = rival;
    }
  }
  if (sum.posterior == 0) return std::nullopt;
  return FrameSpan{sum.frames.begin / sum.posterior, sum.frames.end / sum.posterior};
}

// Means over different paths can overlap. They then meet halfway, but each keeps a frame if it can.
void Separate(FrameSpan& first, FrameSpan& second) {
  second.end = std::max(second.end, first.end);
  const double least = std::min((second.end - first.begin) / 2, 1.0);
  const double middle = (second.begin + first.end) / 2;
  first.end = second.begin = std::min(std::max(middle, first.begin + least), second.end - least);
}

TimedWords ReadSlots(std::vector<Slot>& slots, const LatticeTimes& times) {
  TimedWords result{{}, {}, times.frame_count, times.aligned};
  for (Slot& slot : slots) {
    const double confidence = std::min(slot.Find(slot.word).posterior, 1.0);
    if (slot.word == 0) {
      result.gap_confidences.push_back(confidence);
      continue;
    }
    FrameSpan none;
    FrameSpan& previous = result.words.empty() ? none : result.words.back().frames;
    FrameSpan frames = MeanFrames(slot).value_or(FrameSpan{previous.end, previous.end});
    if (frames.begin < previous.end) Separate(previous, frames);
    result.words.push_back({slot.word, frames, confidence});
  }
  return result;
}

}  // namespace

RiskResult AssessRisk(const Lattice& lattice, std::span<const int32_t> words, bool minimize) {
  const LatticeTimes times = TimeArcs(lattice);
  RiskAligner aligner(lattice, times);
  std::vector<Slot> slots = MakeSlots(words);
  for (int round = 1;; ++round) {
    const double errors = aligner.Align(slots);
    const auto better = minimize && round < kMostRounds ? BetterWords(slots) : std::nullopt;
    if (!better) return RiskResult{ReadSlots(slots, times), errors};
    slots = MakeSlots(*better);
  }
}

}  // namespace hearken
