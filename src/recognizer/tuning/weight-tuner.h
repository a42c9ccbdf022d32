#pragma once
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "recognizer/stream/batch-recognizer.h"
#include "recognizer/tuning/weight-sweep.h"

namespace hearken {

// A validation utterance's scores, without the priors.
struct ScoredUtterance {
  std::vector<ScoreChunk> chunks;
  std::string failure;  // Empty if there is none.
};

std::vector<ScoredUtterance> ScoreUtterances(const AcousticModel& model, Backend& backend,
                                             const BatchRecognizer::Settings& settings,
                                             std::span<const CorpusUtterance> utterances);

// What the tuner may choose from.
struct TuningPlan {
  SweepOptions grid;
  // One weight after the other, which takes a quarter of the time of the whole grid.
  bool by_axis = false;
  std::vector<float> prior_scales = {0.5F, 1.0F, 0.0F};  // Of equals, the first wins.
  bool tries_unknown_words = true;
  std::optional<GraphSettings> fixed = {};  // If given, these are only scored, at the first scale.
};

struct Tuning {
  GraphSettings settings;
  DecoderSettings decoder;  // The same choices.
  float prior_scale = 1;
  SweepResult sweep = {};  // The last, if there was one.
  std::vector<Transcript> transcripts;
  int64_t errors = 0;
};

// Finds how best to decode the utterances, each as hearken transcribe would: the scale of the
// priors, whether words outside the graph may be spelled, and the graph's two weights. The scores
// have no priors.
Tuning TuneDecoding(const AcousticModel& model, const GraphDirectory& graph,
                    std::span<const SweepUtterance> utterances, const TuningPlan& plan,
                    ThreadPool& pool);

// Adds the calibration to the choices, and counts the errors again with it.
void ApplyCalibration(const Calibration& calibration, const AcousticModel& model,
                      const GraphDirectory& graph, std::span<const SweepUtterance> utterances,
                      ThreadPool& pool, Tuning& tuning);

}  // namespace hearken
