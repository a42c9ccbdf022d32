#include "lm/ngram-restrict.h"

#include <cmath>
#include <functional>
#include <vector>

#include "lm/ngram-scoring.h"

namespace hearken {
namespace {

constexpr int32_t kRoot = NgramModel::kRoot;

// A context that lists every word, as the root does, has none to back off to, so its own
// probabilities must sum to 1.
void ScaleCompleteContexts(NgramModel& model) {
  std::vector<int32_t> counts(model.size());
  std::vector<double> sums(model.size());
  for (int32_t ngram = 1; ngram < model.size(); ++ngram) {
    if (model[ngram].word == NgramModel::kStartWord) continue;
    ++counts[model[ngram].context];
    sums[model[ngram].context] += std::pow(10, model[ngram].log_probability);
  }
  for (int32_t ngram = 1; ngram < model.size(); ++ngram) {
    NgramModel::Ngram& entry = model[ngram];
    if (entry.word != NgramModel::kStartWord && counts[entry.context] >= counts[kRoot] &&
        sums[entry.context] > 0) {
      entry.log_probability -= std::log10(sums[entry.context]);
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
  ScaleCompleteContexts(result);
  NormalizeBackoffs(result);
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
    const NgramModel::Ngram& context = model[entry.context];
    if (is_kept[ngram] || entry.order == 1 ||
        std::pow(10, entry.log_probability - context.log_backoff) >=
            StepNgram(model, context.suffix, entry.word).probability) {
      is_kept[ngram] = true;
      is_kept[entry.context] = true;
    }
  }
  return Select(
      model, [&](int32_t ngram) -> bool { return is_kept[ngram]; },
      [&](int32_t word) -> std::string_view { return model.words().Symbol(word); });
}

}  // namespace hearken
