#include "recognizer/tuning/weight-tuner.h"

#include <utility>

#include "base/log.h"
#include "model/priors.h"

namespace hearken {
namespace {

class Tuner {
 public:
  Tuner(const AcousticModel& model, const GraphDirectory& graph,
        std::span<const SweepUtterance> utterances, ThreadPool& pool)
      : model_(model), graph_(graph), plain_(utterances), pool_(pool) {}

  // The best at the weights of `tuning`; of equals, the first.
  void Choose(std::span<const float> prior_scales, bool tries_unknown_words, Tuning& tuning) const {
    std::vector<DecoderSettings> choices{tuning.decoder};
    if (tries_unknown_words && graph_.CanSpellUnknownWords()) {
      choices[0].unknown_words = false;
      for (const float penalty : {6.0F, 2.0F, -2.0F}) {
        choices.push_back(tuning.decoder);
        choices.back().unknown_words = true;
        choices.back().unknown_penalty = penalty;
      }
    }
    int64_t least = INT64_MAX;
    for (const float scale : prior_scales) {
      const std::vector<SweepUtterance> utterances = WithPriors(scale);
      std::vector<std::vector<Transcript>> transcripts(choices.size());
      std::vector<int64_t> errors(choices.size());
      pool_.ParallelFor(static_cast<int>(choices.size()), [&](int i, int) {
        errors[i] = CountErrors(graph_, choices[i], utterances, &transcripts[i]);
      });
      for (size_t i = 0; i < choices.size(); ++i) {
        LogVerbose(1, "prior scale {}, unknown words {}, penalty {}: {} errors", scale,
                   choices[i].unknown_words, choices[i].unknown_penalty, errors[i]);
        // Unknown words must save more than the one error that chance often does.
        const int64_t merit = errors[i] + (i > 0 ? 1 : 0);
        if (merit >= least) continue;
        least = merit;
        tuning.decoder = choices[i];
        tuning.prior_scale = scale;
        tuning.transcripts = std::move(transcripts[i]);
        tuning.errors = errors[i];
      }
    }
  }

  void Sweep(const TuningPlan& plan, Tuning& tuning) const {
    SweepOptions grid = plan.grid;
    const std::vector<SweepUtterance> utterances = WithPriors(tuning.prior_scale);
    if (plan.by_axis) {
      const SweepResult first =
          SweepWeights(graph_, tuning.decoder, {grid.lm_weights, "0"}, utterances, pool_);
      grid.lm_weights = fmt::format("{}", first.lm_weight);
    }
    tuning.sweep = SweepWeights(graph_, tuning.decoder, grid, utterances, pool_, !plan.by_axis);
    tuning.decoder.lm_weight = tuning.sweep.lm_weight;
    tuning.decoder.word_penalty = tuning.sweep.word_penalty;
  }

 private:
  std::vector<SweepUtterance> WithPriors(float scale) const {
    const Priors priors(model_.label_counts, scale);
    std::vector<SweepUtterance> utterances(plain_.begin(), plain_.end());
    for (SweepUtterance& utterance : utterances) {
      for (ScoreChunk& chunk : utterance.chunks) priors.Apply(chunk.scores);
    }
    return utterances;
  }

  const AcousticModel& model_;
  const GraphDirectory& graph_;
  std::span<const SweepUtterance> plain_;
  ThreadPool& pool_;
};

}  // namespace

std::vector<ScoredUtterance> ScoreUtterances(const AcousticModel& model, Backend& backend,
                                             const BatchRecognizer::Settings& settings,
                                             std::span<const CorpusUtterance> utterances) {
  std::vector<ScoredUtterance> scored(utterances.size());
  BatchRecognizer(model, backend, settings, utterances.size())
      .Run(utterances,
           {.take_scores = [&](size_t i,
                               ScoreChunk chunk) { scored[i].chunks.push_back(std::move(chunk)); },
            .deliver = [&](size_t i,
                           Recognition result) { scored[i].failure = std::move(result.failure); }});
  return scored;
}

Tuning TuneDecoding(const AcousticModel& model, const GraphDirectory& graph,
                    std::span<const SweepUtterance> utterances, const TuningPlan& plan,
                    ThreadPool& pool) {
  const Tuner tuner(model, graph, utterances, pool);
  Tuning tuning;
  tuning.prior_scale = plan.prior_scales.front();
  DecoderSettings& decoder = tuning.decoder = ModelDecoderSettings();
  decoder.frame_shift = model.frame_shift();
  decoder.calibration.reject_threshold = 0;  // It is calibrated for the weights, and so after them.
  if (plan.fixed) {
    decoder.lm_weight = plan.fixed->lm_weight;
    decoder.word_penalty = plan.fixed->word_penalty;
    decoder.unknown_words = plan.fixed->unknown_words && graph.CanSpellUnknownWords();
    decoder.unknown_penalty = plan.fixed->unknown_penalty;
  } else {
    if (plan.prior_scales.size() > 1 || plan.tries_unknown_words)
      tuner.Choose(plan.prior_scales, plan.tries_unknown_words, tuning);
    tuner.Sweep(plan, tuning);
  }
  tuner.Choose(std::array{tuning.prior_scale}, plan.tries_unknown_words && !plan.fixed, tuning);
  tuning.settings = {.lm_weight = decoder.lm_weight,
                     .word_penalty = decoder.word_penalty,
                     .unknown_words = decoder.unknown_words,
                     .unknown_penalty = decoder.unknown_penalty,
                     .language = graph.settings().language};
  return tuning;
}

void ApplyCalibration(const Calibration& calibration, const AcousticModel& model,
                      const GraphDirectory& graph, std::span<const SweepUtterance> utterances,
                      ThreadPool& pool, Tuning& tuning) {
  tuning.settings.calibration = tuning.decoder.calibration = calibration;
  Tuner(model, graph, utterances, pool).Choose(std::array{tuning.prior_scale}, false, tuning);
}

}  // namespace hearken
