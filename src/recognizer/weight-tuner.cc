#include "recognizer/weight-tuner.h"

#include <array>

#include "base/log.h"
#include "base/strings.h"
#include "recognizer/corpus-scorer.h"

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
        std::span<const CorpusUtterance> utterances, const std::optional<PcmFormat>& raw,
        Backend& backend, ThreadPool& pool)
      : model_(std::move(model)), graph_(graph), backend_(backend), pool_(pool) {
    CorpusScorer scorer(model_, backend, pool, raw);
    for (size_t done = 0; done < utterances.size();) {
      std::vector<ScoredUtterance> batch = scorer.Prepare(
          utterances.subspan(done, std::min(CorpusScorer::kBatch, utterances.size() - done)));
      scorer.Score(batch);
      for (ScoredUtterance& scored : batch) {
        const CorpusUtterance& utterance = utterances[done++];
        if (!scored.failure.empty()) throw Error("{}: {}", utterance.where, scored.failure);
        plain_.push_back({std::move(scored.pieces), ReferenceUnits(utterance.text)});
      }
    }
  }

  std::vector<SweepUtterance> WithPriors(float scale) {
    model_.prior_scale = scale;
    const AudioScorer scorer(model_, backend_);
    std::vector<SweepUtterance> utterances = plain_;
    for (SweepUtterance& utterance : utterances) {
      for (Piece& piece : utterance.pieces) scorer.ApplyPriors(piece.frames);
    }
    return utterances;
  }

  // The best at these weights; of equals, the first.
  Trial Choose(const DecoderSettings& weights, std::span<const float> prior_scales) {
    std::vector<DecoderSettings> choices{weights};
    choices[0].unknown_words = false;
    for (const float penalty : {6.0F, 2.0F, -2.0F}) {
      if (!graph_.CanSpellUnknownWords()) break;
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

  Trial Try(Trial trial, std::span<const SweepUtterance> utterances) const {
    PieceDecoder decoder(graph_, trial.settings, nullptr);
    trial.errors = 0;
    for (const SweepUtterance& utterance : utterances) {
      trial.transcripts.push_back(decoder.Decode(utterance.pieces));
      trial.errors +=
          CountErrors(utterance.reference, trial.transcripts.back(), graph_.settings().language);
    }
    return trial;
  }

 private:
  AcousticModel model_;
  const GraphDirectory& graph_;
  Backend& backend_;
  ThreadPool& pool_;
  std::vector<SweepUtterance> plain_;
};

}  // namespace

Tuning TuneDecoding(AcousticModel model, const GraphDirectory& graph,
                    std::span<const CorpusUtterance> utterances, const SweepOptions& grid,
                    const ModelDirectory* base, const std::optional<PcmFormat>& raw,
                    Backend& backend, ThreadPool& pool) {
  constexpr size_t kFewestToRetune = 200;
  std::string text;
  for (const CorpusUtterance& utterance : utterances) text += utterance.text + ' ';
  const std::vector<std::string> units = ReferenceUnits(text);
  Trial best{ModelDecoderSettings()};
  best.settings.frame_shift = model.frame_shift();
  Tuner tuner(std::move(model), graph, utterances, raw, backend, pool);
  Tuning tuning;
  if (base != nullptr && units.size() < kFewestToRetune) {
    LogInfo("the validation set is small, so the weights of --init are kept");
    const GraphSettings& old = base->graph().settings();
    best.settings.lm_weight = old.lm_weight;
    best.settings.word_penalty = old.word_penalty;
    best.settings.unknown_words = old.unknown_words && graph.CanSpellUnknownWords();
    best.settings.unknown_penalty = old.unknown_penalty;
    best.prior_scale = base->acoustic().prior_scale;
    best = tuner.Try(best, tuner.WithPriors(best.prior_scale));
  } else {
    best = tuner.Choose(best.settings, std::array{0.5F, 1.0F, 0.0F});
    const SweepResult swept =
        SweepWeights(graph, best.settings, grid, tuner.WithPriors(best.prior_scale), pool);
    best.settings.lm_weight = swept.lm_weight;
    best.settings.word_penalty = swept.word_penalty;
    best = tuner.Choose(best.settings, std::array{best.prior_scale});
    tuning.table = swept.table;
  }

  tuning.settings = {.lm_weight = best.settings.lm_weight,
                     .word_penalty = best.settings.word_penalty,
                     .unknown_words = best.settings.unknown_words,
                     .unknown_penalty = best.settings.unknown_penalty,
                     .language = graph.settings().language};
  tuning.decoder = best.settings;
  tuning.prior_scale = best.prior_scale;
  tuning.errors = best.errors;
  tuning.words = std::ssize(units);
  tuning.by_characters = AreMostlyCharacters(units);
  for (size_t i = 0; i < utterances.size(); ++i)
    tuning.hypotheses += FormatTextLines(utterances[i].key, best.transcripts[i]);
  const std::vector<std::string_view> words = SplitWords(text);
  const auto is_unknown = [&](std::string_view word) { return !graph.graph().FindWord(word); };
  tuning.unknown_share = static_cast<double>(std::ranges::count_if(words, is_unknown)) /
                         static_cast<double>(words.size());
  return tuning;
}

}  // namespace hearken
