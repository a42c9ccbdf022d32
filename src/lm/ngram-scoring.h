#pragma once
#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "io/line-reader.h"
#include "lm/ngram-model.h"

namespace hearken {

struct NgramStep {
  double probability;  // 0 for a word that the model lacks.
  int32_t history;     // The longest n-gram that the words so far end with.
};

// Follows the back-off rule from the n-gram `history`. `word` may be NgramModel::kMissing.
NgramStep StepNgram(const NgramModel& model, int32_t history, int32_t word);

// Sets each back-off weight so that the probabilities after its n-gram sum to 1.
void NormalizeBackoffs(NgramModel& model);

// The n-grams' numbers, shortest first, without the root.
std::vector<int32_t> NgramsByOrder(const NgramModel& model);

// Calls `visit` for each word and each sentence's end, with every model's probability of it.
// Returns the number of sentences.
int64_t ScoreText(LineReader& text, std::span<const NgramModel* const> models,
                  const std::function<void(std::span<const double> probabilities)>& visit);

// Two lines: the counts, and the perplexity of the words and sentence ends that the model knows.
std::string DescribePerplexity(const NgramModel& model, LineReader& text);

}  // namespace hearken
