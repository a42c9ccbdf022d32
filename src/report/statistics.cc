#include "report/statistics.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/random.h"
#include "recognizer/tuning/word-errors.h"
#include "text/unicode.h"
#include "text/words.h"

namespace hearken {
namespace {

using PairCounts = std::map<std::pair<std::string, std::string>, int64_t>;

std::vector<Confusion> CommonestFirst(const PairCounts& counts) {
  std::vector<Confusion> list;
  for (const auto& [words, count] : counts) list.push_back({words.first, words.second, count});
  std::ranges::stable_sort(list, std::greater(), &Confusion::count);
  return list;
}

// Each utterance's errors and words.
std::vector<std::pair<int64_t, int64_t>> ListCounts(std::span<const Outcome> outcomes) {
  std::vector<std::pair<int64_t, int64_t>> counts;
  for (const Outcome& one : outcomes) counts.emplace_back(one.errors(), one.reference_length());
  return counts;
}

}  // namespace

bool CountsCharacters(std::span<const Outcome> outcomes) {
  std::vector<std::string> units;
  for (const Outcome& outcome : outcomes) {
    for (const AlignedWord& word : outcome.words) {
      if (word.edit != Edit::kInsertion) units.push_back(word.said);
    }
  }
  return AreMostlyCharacters(units);
}

void AddOutcome(const Outcome& outcome, Score& score) {
  score.edits.insertions += outcome.Count(Edit::kInsertion);
  score.edits.deletions += outcome.Count(Edit::kDeletion);
  score.edits.substitutions += outcome.Count(Edit::kSubstitution);
  score.reference_length += outcome.reference_length();
  score.wrong_sentences += outcome.errors() > 0 ? 1 : 0;
  ++score.sentences;
}

Score ScoreCharacters(std::span<const Outcome> outcomes, const std::string& language) {
  Score score;
  for (const Outcome& outcome : outcomes) {
    const auto letters = [&](std::string AlignedWord::*side) {
      std::string text;
      for (const AlignedWord& word : outcome.words) text += word.*side;
      const std::u32string decoded = DecodeUtf8(Folded(AsValidUtf8(text), language));
      return std::vector<int32_t>(decoded.begin(), decoded.end());
    };
    const std::vector<int32_t> said = letters(&AlignedWord::said);
    score.reference_length += std::ssize(said);
    if (outcome.errors() == 0) continue;
    const EditCounts edits = CountEdits(said, letters(&AlignedWord::heard));
    score.edits.insertions += edits.insertions;
    score.edits.deletions += edits.deletions;
    score.edits.substitutions += edits.substitutions;
  }
  return score;
}

double Percent(int64_t part, int64_t whole) { return 100.0 * part / std::max<int64_t>(whole, 1); }

double ErrorRate(const Score& score) {
  return Percent(score.edits.total(), score.reference_length);
}

Interval BootstrapErrorRate(std::span<const Outcome> outcomes) {
  constexpr int kSamples = 2000;
  constexpr int kTail = kSamples / 40;
  const auto counts = ListCounts(outcomes);
  const int size = static_cast<int>(counts.size());
  Random random(0);
  std::vector<double> rates(kSamples);
  for (double& rate : rates) {
    int64_t errors = 0;
    int64_t words = 0;
    for (int i = 0; i < size; ++i) {
      const auto& drawn = counts[random.Below(size)];
      errors += drawn.first;
      words += drawn.second;
    }
    rate = Percent(errors, words);
  }
  std::ranges::sort(rates);
  return {rates[kTail], rates[kSamples - 1 - kTail]};
}

std::vector<std::pair<std::string, Score>> ScoreSpeakers(std::span<const Outcome> outcomes) {
  std::map<std::string, Score> scores;
  for (const Outcome& outcome : outcomes) AddOutcome(outcome, scores[outcome.speaker]);
  std::vector<std::pair<std::string, Score>> list(scores.begin(), scores.end());
  std::ranges::stable_sort(list, std::greater(),
                           [](const auto& speaker) { return ErrorRate(speaker.second); });
  return list;
}

std::vector<Confusion> CountConfusions(std::span<const Outcome> outcomes, Edit edit) {
  PairCounts counts;
  for (const Outcome& outcome : outcomes) {
    for (const AlignedWord& word : outcome.words) {
      if (word.edit == edit) ++counts[{word.said, word.heard}];
    }
  }
  return CommonestFirst(counts);
}

std::vector<Confusion> CountUnknownWords(std::span<const Outcome> outcomes) {
  PairCounts counts;
  for (const Outcome& outcome : outcomes) {
    if (!outcome.diagnosis) continue;
    for (const std::string& word : outcome.diagnosis->unknown_words) ++counts[{word, ""}];
  }
  return CommonestFirst(counts);
}

std::vector<size_t> RankWorst(std::span<const Outcome> outcomes) {
  const auto counts = ListCounts(outcomes);
  std::vector<size_t> order;
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i].first > 0) order.push_back(i);
  }
  std::ranges::stable_sort(order, {},
                           [&](size_t i) { return std::pair(-counts[i].first, counts[i].second); });
  return order;
}

}  // namespace hearken
