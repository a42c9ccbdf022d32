#include "lm/ngram-pruning.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "lm/ngram-scoring.h"

namespace hearken {

void PruningOptions::Register(Options& options) {
  options.Add("threshold", &threshold,
              "Drop each n-gram whose removal raises the perplexity by less than this fraction, "
              "such as 1e-7.");
  options.Add("max-ngrams", &max_ngrams,
              "Keep at most this many n-grams of all orders; 0 for no limit.");
}

void PruningOptions::Check() const {
  if (threshold < 0 || max_ngrams < 0 || (threshold == 0 && max_ngrams == 0)) {
    throw UsageError("give --threshold or --max-ngrams, above 0");
  }
}

std::vector<double> PruningLosses(const NgramModel& model) {
  constexpr double kLeastMass = 1e-9;
  const auto probability = [&](int32_t ngram) {
    return std::pow(10.0, model[ngram].log_probability);
  };
  const double sentence_share =
      StepNgram(model, NgramModel::kRoot, NgramModel::kEndWord).probability;
  std::vector<double> frequency(model.size(), 1);
  std::vector<double> shorter(model.size());
  std::vector<double> left(model.size(), 1);
  std::vector<double> left_in_suffix(model.size(), 1);
  for (int32_t ngram = 1; ngram < model.size(); ++ngram) {
    const NgramModel::Ngram& entry = model[ngram];
    frequency[ngram] = entry.word == NgramModel::kStartWord
                           ? sentence_share
                           : frequency[entry.context] * probability(ngram);
    if (entry.order == 1) continue;
    shorter[ngram] = StepNgram(model, model[entry.context].suffix, entry.word).probability;
    left[entry.context] -= probability(ngram);
    left_in_suffix[entry.context] -= shorter[ngram];
  }

  std::vector<double> losses(model.size(), INFINITY);
  for (int32_t ngram = 1; ngram < model.size(); ++ngram) {
    if (model[ngram].order == 1 || shorter[ngram] == 0) continue;
    const int32_t context = model[ngram].context;
    const double own = probability(ngram);
    const double rest = std::max(left[context], kLeastMass);
    const double rest_in_suffix = std::max(left_in_suffix[context], kLeastMass);
    const double backoff = (rest + own) / (rest_in_suffix + shorter[ngram]);
    const double divergence = (own > 0 ? own * std::log(own / (backoff * shorter[ngram])) : 0) +
                              rest * std::log(rest / rest_in_suffix / backoff);
    losses[ngram] = std::max(std::expm1(frequency[context] * divergence), 0.0);
  }
  return losses;
}

NgramModel PruneNgrams(const NgramModel& model, const PruningOptions& options) {
  options.Check();
  std::vector<double> losses = PruningLosses(model);
  for (int32_t ngram = model.size() - 1; ngram > 0; --ngram) {
    losses[model[ngram].context] = std::max(losses[model[ngram].context], losses[ngram]);
  }
  // A context is shorter and has at least the loss, so it always comes first.
  std::vector<int32_t> kept = NgramsByOrder(model);
  std::erase_if(kept, [&](int32_t ngram) { return losses[ngram] < options.threshold; });
  if (options.max_ngrams > 0 && options.max_ngrams < std::ssize(kept)) {
    std::ranges::stable_sort(kept, std::greater(), [&](int32_t ngram) { return losses[ngram]; });
    if (model[kept[options.max_ngrams]].order == 1) {
      throw Error("its {} unigrams always stay; raise --max-ngrams", model.words().size());
    }
    kept.resize(options.max_ngrams);
    std::ranges::stable_sort(kept, {}, [&](int32_t ngram) { return model[ngram].order; });
  }

  NgramModel pruned;
  for (int32_t word = 0; word < model.words().size(); ++word)
    pruned.AddWord(model.words().Symbol(word));
  std::vector<int32_t> copies(model.size(), NgramModel::kRoot);
  for (const int32_t ngram : kept) {
    copies[ngram] = pruned.Add(copies[model[ngram].context], model[ngram].word);
    pruned[copies[ngram]].log_probability = model[ngram].log_probability;
  }
  NormalizeBackoffs(pruned);
  return pruned;
}

}  // namespace hearken
