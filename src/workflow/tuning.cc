#include "workflow/tuning.h"

#include <array>

#include "base/log.h"
#include "base/strings.h"
#include "recognizer/audio-scorer.h"
#include "workflow/training-data.h"

namespace hearken {
namespace {

// A way to decode, and its result.
struct Trial {
  DecoderSettings settings;
  float prior_scale = 1;
  std::vector<Transcript> transcripts = {};
  int64_t errors = INT64_MAX;
};

class Tuner {
 public:
  Tuner(AcousticModel model, const GraphDirectory& graph,
        std::span<const CorpusUtterance> utterances, Backend& backend, ThreadPool& pool)
      : model_(std::move(model)), graph_(graph), backend_(backend), pool_(pool) {
    AudioScorer scorer(model_, backend);
    UtteranceReader reader;
    for (const CorpusUtterance& utterance : utterances) {
      const std::vector<std::string_view> words = SplitWords(utterance.text);
      plain_.push_back({scorer.Score(SamplesAt(reader.Read(utterance), model_.sample_rate())),
                        {words.begin(), words.end()}});
    }
  }

  std::vector<SweepUtterance> WithPriors(float scale) {
    model_.prior_scale = scale;
    const AudioScorer scorer(model_, backend_);
    std::vector<SweepUtterance> utterances = plain_;
    for (SweepUtterance& utterance : utterances) scorer.ApplyPriors(utterance.scores);
    return utterances;
  }

  // The best at these weights; of equals, the first.
  Trial Choose(const DecoderSettings& weights, std::span<const float> prior_scales) {
    std::vector<DecoderSettings> choices{weights};
    choices[0].unknown_words = false;
    for (const float penalty : {6.0F, 2.0F, -2.0F}) {
      if (graph_.tokens().separator() == 0) break;
      choices.push_back(weights);
      choices.back().unknown_words = true;
      choices.back().unknown_penalty = penalty;
    }
    Trial best;
    for (const float scale : prior_scales) {
      const std::vector<SweepUtterance> utterances = WithPriors(scale);
      std::vector<Trial> trials(choices.size());
      pool_.ParallelFor(static_cast<int>(trials.size()), [&](int i, int) {
        trials[i] = Try({choices[i], scale}, utterances);
      });
      for (Trial& trial : trials) {
        LogVerbose(1, "prior scale {}, unknown words {}, penalty {}: {} errors", scale,
                   trial.settings.unknown_words, trial.settings.unknown_penalty, trial.errors);
        if (trial.errors < best.errors) best = std::move(trial);
      }
    }
    return best;
  }

 private:
  Trial Try(Trial trial, std::span<const SweepUtterance> utterances) const {
    PosteriorDecoder decoder(graph_, trial.settings, nullptr);
    trial.errors = 0;
    for (const SweepUtterance& utterance : utterances) {
      const auto found = decoder.Search(utterance.scores);
      trial.transcripts.push_back(found ? decoder.Describe(*found) : Transcript());
      trial.errors += CountWordErrors(utterance.reference, trial.transcripts.back());
    }
    return trial;
  }

  AcousticModel model_;
  const GraphDirectory& graph_;
  Backend& backend_;
  ThreadPool& pool_;
  std::vector<SweepUtterance> plain_;
};

}  // namespace

Tuning TuneDecoding(AcousticModel model, const GraphDirectory& graph,
                    std::span<const CorpusUtterance> utterances, const SweepOptions& grid,
                    Backend& backend, ThreadPool& pool) {
  Tuner tuner(std::move(model), graph, utterances, backend, pool);
  Trial best = tuner.Choose({}, std::array{0.5F, 1.0F, 0.0F});
  const SweepResult swept =
      SweepWeights(graph, best.settings, grid, tuner.WithPriors(best.prior_scale), pool);
  best.settings.lm_weight = swept.lm_weight;
  best.settings.word_penalty = swept.word_penalty;
  best = tuner.Choose(best.settings, std::array{best.prior_scale});

  Tuning tuning;
  tuning.settings = {.lm_weight = swept.lm_weight,
                     .word_penalty = swept.word_penalty,
                     .unknown_words = best.settings.unknown_words,
                     .unknown_penalty = best.settings.unknown_penalty};
  tuning.decoder = best.settings;
  tuning.prior_scale = best.prior_scale;
  tuning.table = swept.table;
  tuning.errors = best.errors;
  for (size_t i = 0; i < utterances.size(); ++i) {
    tuning.hypotheses += FormatTextLines(utterances[i].key, best.transcripts[i]);
    for (const std::string_view word : SplitWords(utterances[i].text)) {
      ++tuning.words;
      tuning.unknown_words += graph.graph().FindWord(word) ? 0 : 1;
    }
  }
  return tuning;
}

}  // namespace hearken
