#include "lm/ngram-mixture.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "lm/ngram-scoring.h"

namespace hearken {
namespace {

// Adds the n-grams of one order. `copies` maps the source's n-grams to those of `merged`.
void CopyOrder(const NgramModel& source, int order, std::vector<int32_t>& copies,
               NgramModel& merged) {
  copies.resize(source.size(), NgramModel::kRoot);
  for (int32_t ngram = 1; ngram < source.size(); ++ngram) {
    const NgramModel::Ngram& entry = source[ngram];
    if (entry.order != order) continue;
    copies[ngram] =
        merged.Add(copies[entry.context], merged.AddWord(source.words().Symbol(entry.word)));
  }
}

void AddShare(const NgramModel& source, double share, const NgramModel& merged,
              std::vector<double>& probabilities) {
  std::vector<int32_t> words(merged.words().size());
  for (int32_t word = 0; word < std::ssize(words); ++word) {
    words[word] = source.words().Find(merged.words().Symbol(word)).value_or(NgramModel::kMissing);
  }
  std::vector<int32_t> histories(merged.size(), NgramModel::kRoot);
  for (int32_t ngram = 1; ngram < merged.size(); ++ngram) {
    const NgramStep step =
        StepNgram(source, histories[merged[ngram].context], words[merged[ngram].word]);
    histories[ngram] = step.history;
    probabilities[ngram] += share * step.probability;
  }
}

}  // namespace

NgramModel InterpolateNgrams(const NgramModel& first, const NgramModel& second, double weight) {
  constexpr double kNever = 1e-99;  // ARPA's convention.
  NgramModel merged;
  std::array<std::vector<int32_t>, 2> copies;
  for (int order = 1; order <= std::max(first.order(), second.order()); ++order) {
    CopyOrder(first, order, copies[0], merged);
    CopyOrder(second, order, copies[1], merged);
  }
  std::vector<double> probabilities(merged.size());
  AddShare(first, weight, merged, probabilities);
  AddShare(second, 1 - weight, merged, probabilities);
  for (int32_t ngram = 1; ngram < merged.size(); ++ngram) {
    merged[ngram].log_probability = std::log10(std::max(probabilities[ngram], kNever));
  }
  NormalizeBackoffs(merged);
  return merged;
}

double FitInterpolationWeight(const NgramModel& first, const NgramModel& second, LineReader& text) {
  std::vector<std::pair<double, double>> pairs;
  ScoreText(text, std::array{&first, &second}, [&](std::span<const double> both) {
    if (both[0] + both[1] > 0) pairs.emplace_back(both[0], both[1]);
  });
  // The log-likelihood is concave, so halve the interval by the sign of its slope. Neither model
  // may vanish, or its words would.
  double low = 0.001;
  double high = 0.999;
  while (high - low > 1e-4) {
    const double middle = (low + high) / 2;
    double slope = 0;
    for (const auto& [a, b] : pairs) slope += (a - b) / (middle * a + (1 - middle) * b);
    (slope > 0 ? low : high) = middle;
  }
  return (low + high) / 2;
}

}  // namespace hearken
