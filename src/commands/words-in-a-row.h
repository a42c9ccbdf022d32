#pragma once
#include <span>

#include "recognizer/tuning/weight-tuner.h"

namespace hearken {

// Single words score alike at almost any decoding weights, some of which drop a fifth of words said
// in a row. So if `utterances` are single words, this tunes again on `scored` and on their audio
// joined. `tuning` is from `scored` alone, with `error_rate` errors in a word. The texts must be
// normalised, and `settings` must have the graph.
void RetuneOnWordsInARow(const AcousticModel& model, Backend& backend,
                         BatchRecognizer::Settings settings,
                         std::span<const CorpusUtterance> utterances,
                         std::span<const SweepUtterance> scored, const TuningPlan& plan,
                         double error_rate, ThreadPool& pool, Tuning& tuning);

}  // namespace hearken
