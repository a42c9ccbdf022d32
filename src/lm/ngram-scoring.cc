#include "lm/ngram-scoring.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/counted.h"
#include "base/error.h"
#include "base/strings.h"

namespace hearken {

NgramStep StepNgram(const NgramModel& model, int32_t history, int32_t word) {
  double log_backoff = 0;
  for (; word != NgramModel::kMissing; history = model[history].suffix) {
    if (const int32_t ngram = model.Find(history, word); ngram != NgramModel::kMissing) {
      return {std::pow(10, log_backoff + model[ngram].log_probability), ngram};
    }
    if (history == NgramModel::kRoot) break;
    log_backoff += model[history].log_backoff;
  }
  return {0, NgramModel::kRoot};
}

std::vector<int32_t> NgramsByOrder(const NgramModel& model) {
  std::vector<int32_t> ngrams(model.size() - 1);
  std::iota(ngrams.begin(), ngrams.end(), 1);
  std::ranges::stable_sort(ngrams, {}, [&](int32_t ngram) { return model[ngram].order; });
  return ngrams;
}

void NormalizeBackoffs(NgramModel& model) {
  // Sums of rounded probabilities say nothing about less than this.
  constexpr double kLeastMass = 1e-6;
  std::vector<double> left(model.size(), 1);
  std::vector<double> left_in_suffix(model.size(), 1);
  for (int order = 1; order <= model.order(); ++order) {
    for (int32_t ngram = 1; ngram < model.size(); ++ngram) {
      const NgramModel::Ngram& entry = model[ngram];
      if (entry.order != order + 1) continue;
      left[entry.context] -= std::pow(10, entry.log_probability);
      left_in_suffix[entry.context] -=
          StepNgram(model, model[entry.context].suffix, entry.word).probability;
    }
    for (int32_t ngram = 1; ngram < model.size(); ++ngram) {
      if (model[ngram].order != order) continue;
      model[ngram].log_backoff = std::log10(std::max(left[ngram], kLeastMass) /
                                            std::max(left_in_suffix[ngram], kLeastMass));
    }
  }
}

int64_t ScoreText(LineReader& text, std::span<const NgramModel* const> models,
                  const std::function<void(std::span<const double> probabilities)>& visit) {
  std::vector<int32_t> histories(models.size());
  std::vector<double> probabilities(models.size());
  const auto step = [&](std::string_view word) {
    for (size_t i = 0; i < models.size(); ++i) {
      const int32_t id = models[i]->words().Find(word).value_or(NgramModel::kMissing);
      const NgramStep next = StepNgram(*models[i], histories[i], id);
      histories[i] = next.history;
      probabilities[i] = next.probability;
    }
  };
  int64_t sentences = 0;
  for (; text.Next(); ++sentences) {
    std::ranges::fill(histories, NgramModel::kRoot);
    step(kSentenceStart);
    for (const std::string_view word : SplitText(text.line())) {
      if (word == kSentenceStart || word == kSentenceEnd) continue;
      step(word);
      visit(probabilities);
    }
    step(kSentenceEnd);
    visit(probabilities);
  }
  if (sentences == 0) throw Error("{}: no sentences; give one on each line", text.name());
  return sentences;
}

std::string DescribePerplexity(const NgramModel& model, LineReader& text) {
  int64_t known = 0;
  int64_t unknown = 0;
  double log_probability = 0;
  const int64_t sentences =
      ScoreText(text, std::array{&model}, [&](std::span<const double> scores) {
        ++(scores[0] > 0 ? known : unknown);
        if (scores[0] > 0) log_probability += std::log10(scores[0]);
      });
  if (known <= sentences) {
    throw Error("{}: the model has none of its words; check their language and letter case",
                text.name());
  }
  const int64_t words = known + unknown - sentences;
  return fmt::format("{}, {}, {} unknown ({:.2f}%)\nperplexity {:.3f}, log10 probability {:.3f}\n",
                     Counted(sentences, "sentence"), Counted(words, "word"), unknown,
                     100.0 * unknown / words, std::pow(10, -log_probability / known),
                     log_probability);
}

}  // namespace hearken
