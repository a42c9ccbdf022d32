#include "align/suspect-spans.h"

#include <algorithm>

#include "align/anchors.h"

namespace hearken {
namespace {

// What each unit of even a right word may cost; chosen on festvox-ru's validation set.
constexpr double kAllowance = 2;
constexpr double kUnsaidUnit = 5;  // The score of each unit of a word that was not said.

// A word, or the frames between two.
struct Stretch {
  int32_t begin;
  int32_t end;
  double score;
};

double SumPauseCosts(const FrameCosts& costs, int32_t separator, int32_t begin, int32_t end) {
  double sum = 0;
  for (int32_t frame = begin; frame < end; ++frame) {
    sum += PauseCost(costs, separator, frame);
  }
  return sum;
}

double ScoreWord(const FrameCosts& costs, std::span<const Spike> spikes) {
  double sum = 0;
  int32_t frame = spikes[0].begin;
  for (const Spike& spike : spikes) {
    if (spike.unit == kWildcard) continue;
    sum -= kAllowance;
    for (; frame < spike.end; ++frame) {
      sum += costs.Cost(frame, frame < spike.begin ? 0 : spike.unit);
    }
  }
  return sum;
}

// Word i is stretch 2i + 1. Words that were not said have no frames, and follow the last that was.
std::vector<Stretch> ListStretches(std::span<const TextWord> words, const Alignment& alignment,
                                   const FrameCosts& costs, int32_t separator) {
  std::vector<Stretch> stretches;
  int32_t frame = 0;
  const auto add_pause = [&](int32_t end) {
    stretches.push_back({frame, end, SumPauseCosts(costs, separator, frame, end)});
  };
  for (size_t i = 0; i < words.size(); ++i) {
    const std::vector<Spike>& spikes = alignment.words[i];
    if (spikes.empty()) {
      const size_t units = words[i].spellings.empty() ? 1 : words[i].spellings[0].size();
      add_pause(frame);
      stretches.push_back({frame, frame, kUnsaidUnit * static_cast<double>(units)});
    } else {
      add_pause(spikes.front().begin);
      frame = spikes.back().end;
      stretches.push_back({spikes.front().begin, frame, ScoreWord(costs, spikes)});
    }
  }
  add_pause(costs.frames());
  return stretches;
}

// Stretches from `first` to `last`.
struct Run {
  size_t first;
  size_t last;
  double score;
};

// A run starts at a stretch that scores above 0, and ends at its highest sum. It goes on looking
// for a higher one until two words in a row have been right, or it has lost all that it had.
std::vector<Run> FindRuns(const std::vector<Stretch>& stretches) {
  constexpr size_t kPatience = 4;
  std::vector<Run> runs;
  for (size_t first = 0; first < stretches.size(); ++first) {
    if (stretches[first].score <= 0) continue;
    Run run{first, first, 0};
    double sum = 0;
    for (size_t i = first; i < stretches.size() && i <= run.last + kPatience && sum >= 0; ++i) {
      sum += stretches[i].score;
      if (sum > run.score) run = {first, i, sum};
    }
    runs.push_back(run);
    first = run.last;
  }
  return runs;
}

void AppendWord(std::string_view word, std::string& text) {
  text.append(text.empty() ? "" : " ").append(word);
}

}  // namespace

std::vector<SuspectSpan> FindSuspectSpans(std::span<const TextWord> words,
                                          const Alignment& alignment, const FrameCosts& costs,
                                          const TokenList& tokens, double least_score) {
  const std::vector<Stretch> stretches = ListStretches(words, alignment, costs, tokens.separator());
  std::vector<Run> runs = FindRuns(stretches);
  if (runs.empty()) return {{.end = costs.frames(), .text = "", .heard = ""}};
  std::ranges::stable_sort(runs, std::greater(), &Run::score);
  std::vector<SuspectSpan> suspects;
  for (const Run& run : runs) {
    if (!suspects.empty() && run.score < least_score) break;
    SuspectSpan& suspect = suspects.emplace_back();
    suspect.score = run.score;
    suspect.begin = stretches[run.first].begin;
    suspect.end = stretches[run.last].end;
    suspect.first_word = run.first / 2;
    for (size_t i = run.first | 1; i <= run.last; i += 2)
      AppendWord(words[i / 2].text, suspect.text);
    std::vector<int32_t> units;
    for (const Spike& spike : GreedySpikes(costs, suspect.begin, suspect.end))
      units.push_back(spike.unit);
    for (const TokenList::Word& word : tokens.JoinIntoWords(units)) {
      AppendWord(word.text, suspect.heard);
    }
  }
  return suspects;
}

}  // namespace hearken
