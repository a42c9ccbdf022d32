#pragma once
#include <span>
#include <string>

#include "corpus/speech-corpus.h"
#include "matrix/backend.h"
#include "recognizer/model-directory.h"
#include "recognizer/weight-sweep.h"

namespace hearken {

struct Tuning {
  GraphSettings settings;
  DecoderSettings decoder;  // The same choices.
  float prior_scale = 1;
  std::string table;       // The word error rate at each pair of weights.
  std::string hypotheses;  // "key word..." lines.
  int64_t errors = 0;
  int64_t words = 0;
  bool by_characters = false;  // Then `words` counts those.
  double unknown_share = 0;    // Of the references' words, that the graph lacks.
};

// Finds how best to decode the utterances, each as hearken transcribe would: the scale of the
// priors, whether words outside the graph may be spelled, and the graph's two weights. `base` is
// null, or a model whose choices stand if the utterances are too few to make better ones.
Tuning TuneDecoding(AcousticModel model, const GraphDirectory& graph,
                    std::span<const CorpusUtterance> utterances, const SweepOptions& grid,
                    const ModelDirectory* base, const std::optional<PcmFormat>& raw,
                    Backend& backend, ThreadPool& pool);

}  // namespace hearken
