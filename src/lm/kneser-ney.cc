#include "lm/kneser-ney.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "base/error.h"
#include "base/log.h"
#include "base/strings.h"

namespace hearken {
namespace {

constexpr float kLogOfNever = -99;  // ARPA's convention for the start of a sentence.

// Indexed by count; the last one serves all higher counts too.
using Discounts = std::array<double, 4>;

// n[k] is the number of n-grams whose count is k.
Discounts ChooseDiscounts(const std::array<double, 5>& n) {
  if (n[1] == 0 || n[2] == 0) return {0, 0.5, 0.5, 0.5};
  const double single = n[1] / (n[1] + 2 * n[2]);
  Discounts modified{};
  for (int k = 1; k <= 3; ++k) {
    modified[k] = k - (k + 1) * single * n[k + 1] / n[k];
    if (n[k + 1] == 0 || modified[k] <= 0) return {0, single, single, single};
  }
  return modified;
}

// Adds the n-grams of the text to `model`, and returns the counts that Kneser-Ney uses: how
// often an n-gram occurs if no word can come before it, and else after how many distinct words.
std::vector<int64_t> CountNgrams(LineReader& text, int order, NgramModel& model) {
  const int32_t start = model.Add(NgramModel::kRoot, NgramModel::kStartWord);
  std::vector<int64_t> counts(model.size());
  std::vector<int32_t> contexts;  // [k] is the n-gram of the last k words.
  const auto count = [&](int32_t word) {
    int32_t ngram = NgramModel::kRoot;
    for (int32_t& context : contexts) {
      context = std::exchange(ngram, model.Add(context, word));
      if (ngram < std::ssize(counts)) continue;
      counts.push_back(0);
      ++counts[model[ngram].suffix];
    }
    ++counts[ngram];
    if (std::ssize(contexts) < order) contexts.push_back(ngram);
  };

  while (text.Next()) {
    const std::vector<std::string_view> fields = SplitText(text.line());
    std::span<const std::string_view> words(fields);
    if (!words.empty() && words.front() == kSentenceStart) words = words.subspan(1);
    if (!words.empty() && words.back() == kSentenceEnd) words = words.first(words.size() - 1);
    contexts.assign(1, NgramModel::kRoot);
    if (order > 1) contexts.push_back(start);
    for (const std::string_view word : words) {
      if (IsReservedWord(word)) {
        throw Error("{}: {} is reserved and cannot be a word of a sentence; remove it",
                    text.Where(), word);
      }
      count(model.AddWord(word));
    }
    count(NgramModel::kEndWord);
  }
  if (model.words().size() == 2) {
    throw Error("{}: no words to count; give one sentence on each line", text.name());
  }
  counts[NgramModel::kRoot] = 0;
  return counts;
}

std::vector<Discounts> DiscountsByOrder(const NgramModel& model, std::span<const int64_t> counts) {
  std::vector<std::array<double, 5>> counts_of_counts(model.order() + 1);
  for (int32_t ngram = 0; ngram < std::ssize(counts); ++ngram) {
    if (counts[ngram] <= 4) ++counts_of_counts[model[ngram].order][counts[ngram]];
  }
  std::vector<Discounts> discounts(model.order() + 1);
  for (int order = 1; order <= model.order(); ++order) {
    discounts[order] = ChooseDiscounts(counts_of_counts[order]);
    LogVerbose(1, "discounts of order {}: {:.3f} {:.3f} {:.3f}", order, discounts[order][1],
               discounts[order][2], discounts[order][3]);
  }
  return discounts;
}

}  // namespace

void KneserNeyOptions::Register(Options& options) {
  options.Add("order", &order, "N-gram order: the words in the longest n-gram.");
  options.Add(
      "word-list-weight", &word_list_weight,
      "Unigram probability shared equally by the words of --word-list that the text lacks.");
}

void KneserNeyOptions::Check() const {
  if (order < 1 || order > NgramModel::kMaxOrder) {
    throw UsageError("--order must be from 1 to {}, not {}", NgramModel::kMaxOrder, order);
  }
  if (!(word_list_weight > 0 && word_list_weight < 1)) {
    throw UsageError("--word-list-weight must be above 0 and below 1, not {}", word_list_weight);
  }
}

NgramModel EstimateKneserNey(LineReader& text, const std::vector<std::string>& word_list,
                             const KneserNeyOptions& options) {
  options.Check();
  NgramModel model;
  const std::vector<int64_t> counts = CountNgrams(text, options.order, model);
  const std::vector<Discounts> discounts = DiscountsByOrder(model, counts);
  const auto discount = [&](int32_t ngram) {
    return discounts[model[ngram].order][std::min<int64_t>(counts[ngram], 3)];
  };
  const int32_t seen = model.size();
  const int32_t seen_words = model.words().size() - 1;  // <s> is never predicted.

  for (const std::string& word : word_list) model.Add(NgramModel::kRoot, model.AddWord(word));
  const int32_t unseen_words = model.size() - seen;
  for (int32_t ngram = seen; ngram < model.size(); ++ngram) {
    model[ngram].log_probability = std::log10(options.word_list_weight / unseen_words);
  }
  const double seen_weight = unseen_words > 0 ? 1 - options.word_list_weight : 1;

  // For each context, the counts that follow it and the part of them that goes to the back-off.
  std::vector<double> total(seen);
  std::vector<double> reserved(seen);
  for (int32_t ngram = 1; ngram < seen; ++ngram) {
    total[model[ngram].context] += counts[ngram];
    reserved[model[ngram].context] += discount(ngram);
  }

  std::vector<double> probability(seen);
  probability[NgramModel::kRoot] = 1.0 / seen_words;
  for (int32_t ngram = 1; ngram < seen; ++ngram) {
    NgramModel::Ngram& entry = model[ngram];
    const double from_shorter = reserved[entry.context] * probability[entry.suffix];
    probability[ngram] = (counts[ngram] - discount(ngram) + from_shorter) / total[entry.context];
    if (entry.order == 1) probability[ngram] *= seen_weight;
    entry.log_probability =
        entry.word == NgramModel::kStartWord ? kLogOfNever : std::log10(probability[ngram]);
    if (total[ngram] > 0) entry.log_backoff = std::log10(reserved[ngram] / total[ngram]);
  }
  return model;
}

}  // namespace hearken
