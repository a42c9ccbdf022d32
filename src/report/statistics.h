#pragma once
#include <span>
#include <string>
#include <vector>

#include "report/outcome.h"
#include "scoring/scoring.h"

namespace hearken {

// Whether most of the references are scored by characters.
bool CountsCharacters(std::span<const Outcome> outcomes);

void AddOutcome(const Outcome& outcome, Score& score);

// By the letters of the words, in the form of Folded and without spaces.
Score ScoreCharacters(std::span<const Outcome> outcomes, const std::string& language);

// A whole of 0 counts as 1.
double Percent(int64_t part, int64_t whole);

// In percent.
double ErrorRate(const Score& score);

struct Interval {
  double low;
  double high;
};

// The word error rate's 95% interval, by the percentile bootstrap over utterances (Bisani and Ney,
// 2004). The same outcomes always give the same interval.
Interval BootstrapErrorRate(std::span<const Outcome> outcomes);

// The highest rate first. Utterances of no known speaker have the name "".
std::vector<std::pair<std::string, Score>> ScoreSpeakers(std::span<const Outcome> outcomes);

struct Confusion {
  std::string said;
  std::string heard;
  int64_t count = 0;
};

// Both give the commonest first.
std::vector<Confusion> CountConfusions(std::span<const Outcome> outcomes, Edit edit);
std::vector<Confusion> CountUnknownWords(std::span<const Outcome> outcomes);

// The places of the wrong utterances: most errors first, and of equals the shortest.
std::vector<size_t> RankWorst(std::span<const Outcome> outcomes);

}  // namespace hearken
