#include "text/ngram-restrict.h"

#include <cmath>
#include <functional>
#include <vector>

namespace hearken {
namespace {

constexpr int32_t kRoot = NgramModel::kRoot;

// The base-10 log probability of an n-gram's last word after all but the first of the others.
double LogProbabilityOfShorter(const NgramModel& model, int32_t ngram) {
  const int32_t suffix = model[ngram].suffix;
  if (suffix == kRoot) return -INFINITY;
  double sum = model[suffix].log_probability;
  for (int32_t context = model[model[ngram].context].suffix; context != model[suffix].context;
       context = model[context].suffix) {
    sum += model[context].log_backoff;
  }
  return sum;
}

void Normalize(NgramModel& model) {
  constexpr double kRoundingError = 1e-6;
  // For each context, the probability of the words listed after it: its own and the shorter one's.
  std::vector<double> own(model.size());
  std::vector<double> shorter(model.size());
  shorter[kRoot] = 1;
  const auto can_back_off = [&](int32_t context) {
    return 1 - own[context] > kRoundingError && 1 - shorter[context] > kRoundingError;
  };
  for (int order = 1; order <= model.order(); ++order) {
    const auto is_predicted = [&](int32_t ngram) {
      return model[ngram].order == order && model[ngram].word != NgramModel::kStartWord;
    };
    for (int32_t ngram = 0; ngram < model.size(); ++ngram) {
      if (!is_predicted(ngram)) continue;
      own[model[ngram].context] += std::pow(10, model[ngram].log_probability);
      shorter[model[ngram].context] += std::pow(10, LogProbabilityOfShorter(model, ngram));
    }
    for (int32_t ngram = 0; ngram < model.size(); ++ngram) {
      NgramModel::Ngram& entry = model[ngram];
      if (entry.order == order - 1) {
        entry.log_backoff =
            can_back_off(ngram) ? std::log10((1 - own[ngram]) / (1 - shorter[ngram])) : kLogOfNever;
      } else if (is_predicted(ngram) && !can_back_off(entry.context) && own[entry.context] > 0) {
        entry.log_probability -= std::log10(own[entry.context]);
      }
    }
  }
}

// The n-grams that `keep` accepts and whose contexts it accepts, normalized.
NgramModel Select(const NgramModel& model, const std::function<bool(int32_t)>& keep,
                  const std::function<std::string_view(int32_t)>& spell) {
  const SymbolTable& words = model.words();
  NgramModel result(words.Symbol(NgramModel::kStartWord), words.Symbol(NgramModel::kEndWord));
  std::vector<int32_t> new_words(words.size(), NgramModel::kMissing);
  new_words[NgramModel::kStartWord] = NgramModel::kStartWord;
  new_words[NgramModel::kEndWord] = NgramModel::kEndWord;
  std::vector<int32_t> new_ngrams(model.size(), NgramModel::kMissing);
  new_ngrams[kRoot] = kRoot;
  for (int32_t ngram = 1; ngram < model.size(); ++ngram) {
    const NgramModel::Ngram& entry = model[ngram];
    if (new_ngrams[entry.context] == NgramModel::kMissing || !keep(ngram)) continue;
    int32_t& word = new_words[entry.word];
    if (word == NgramModel::kMissing) word = result.AddWord(spell(entry.word));
    new_ngrams[ngram] = result.Add(new_ngrams[entry.context], word);
    result[new_ngrams[ngram]].log_probability = entry.log_probability;
  }
  Normalize(result);
  return result;
}

}  // namespace

NgramModel RestrictVocabulary(const NgramModel& model, const SymbolTable& vocabulary,
                              std::span<const int32_t> ids) {
  const auto keep = [&](int32_t ngram) {
    return model[ngram].word <= NgramModel::kEndWord || ids[model[ngram].word] >= 0;
  };
  return Select(model, keep,
                [&](int32_t word) -> std::string_view { return vocabulary.Symbol(ids[word]); });
}

NgramModel PruneLowProbabilities(const NgramModel& model) {
  // Backwards, so that each n-gram comes before its context.
  std::vector<bool> is_kept(model.size());
  for (int32_t ngram = model.size() - 1; ngram > kRoot; --ngram) {
    const NgramModel::Ngram& entry = model[ngram];
    if (is_kept[ngram] || entry.order == 1 ||
        entry.log_probability >=
            model[entry.context].log_backoff + LogProbabilityOfShorter(model, ngram)) {
      is_kept[ngram] = true;
      is_kept[entry.context] = true;
    }
  }
  return Select(
      model, [&](int32_t ngram) -> bool { return is_kept[ngram]; },
      [&](int32_t word) -> std::string_view { return model.words().Symbol(word); });
}

}  // namespace hearken
