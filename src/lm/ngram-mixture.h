#pragma once
#include "io/line-reader.h"
#include "lm/ngram-model.h"

namespace hearken {

// One back-off model with the n-grams and words of both. Each n-gram gets `weight` times the first
// model's probability plus the rest times the second's; other sequences back off, which comes
// close.
NgramModel InterpolateNgrams(const NgramModel& first, const NgramModel& second, double weight);

// The weight of the first model that makes the text likeliest.
double FitInterpolationWeight(const NgramModel& first, const NgramModel& second, LineReader& text);

}  // namespace hearken
