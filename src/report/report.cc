#include "report/report.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/log.h"
#include "base/strings.h"
#include "model/priors.h"
#include "recognizer/stream/batch-recognizer.h"
#include "report/figures.h"
#include "report/history.h"
#include "report/recording-parts.h"
#include "report/statistics.h"

namespace hearken {
namespace {

// In seconds. A longer recording is split at its pauses, and a longer part gets no spectrogram.
constexpr double kLongestUtterance = 40;

// The scores of a whole utterance, in which pauses are blank.
Matrix FillPauses(std::span<const ScoreChunk> chunks, int frames, int units) {
  Matrix scores(frames, units);
  std::ranges::fill(scores.values(), -1e4F);
  for (int frame = 0; frame < frames; ++frame) scores(frame, 0) = 0;
  for (const ScoreChunk& chunk : chunks) {
    for (int row = 0; row < chunk.scores.rows() && chunk.first_frame + row < frames; ++row) {
      std::ranges::copy(chunk.scores.Row(row),
                        &scores(static_cast<int>(chunk.first_frame + row), 0));
    }
  }
  return scores;
}

// A whole recording, or a part of a long one.
struct AnalyzedUtterance {
  CorpusUtterance source;
  Outcome outcome;
};

class Evaluation {
 public:
  Evaluation(const ReportOptions& options, const AcousticModel& model, Backend& backend,
             const GraphDirectory& graph, size_t utterances, ReportFindings& findings)
      : model_(model),
        graph_(graph),
        findings_(findings),
        reader_(options.input.raw.Format()),
        recognizer_(model, backend,
                    {options.device, options.input.raw.Format(), &graph, findings.decoder},
                    utterances) {}

  void Run(std::span<const CorpusUtterance> utterances, Tally& tally) {
    const Priors priors(model_.label_counts, model_.prior_scale);
    std::vector<ErrorAnalyzer> analyzers;
    analyzers.reserve(recognizer_.workers());
    for (int i = 0; i < recognizer_.workers(); ++i)
      analyzers.emplace_back(graph_, findings_.decoder);
    std::vector<std::vector<ScoreChunk>> chunks(utterances.size());
    std::vector<std::vector<AnalyzedUtterance>> analyzed(utterances.size());
    const auto take_scores = [&](size_t i, ScoreChunk chunk) {
      priors.Apply(chunk.scores);
      chunks[i].push_back(std::move(chunk));
    };
    const auto finish = [&](size_t i, const Recognition& result, int worker) {
      if (std::llround(result.transcript.duration * model_.sample_rate()) <
          model_.frontend->frame_length())
        throw Error("its audio is shorter than a frame");
      analyzed[i] = Analyze(analyzers[worker], utterances[i], result.transcript,
                            std::exchange(chunks[i], {}));
    };
    const auto deliver = [&](size_t i, const Recognition& result) {
      chunks[i].clear();
      if (!result.failure.empty()) {
        tally.Skip(utterances[i].key, result.failure);
        findings_.skipped.push_back(utterances[i].key + ": " + result.failure);
        return;
      }
      findings_.split_recordings += analyzed[i].size() > 1 ? 1 : 0;
      for (auto& [source, outcome] : std::exchange(analyzed[i], {})) {
        outcome.key = source.key;
        outcome.speaker = source.speaker;
        findings_.outcomes.push_back(std::move(outcome));
        sources_.push_back(std::move(source));
      }
      tally.Done();
    };
    recognizer_.Run(utterances, {take_scores, finish, deliver});
    const BatchRecognizer::Times times = recognizer_.times();
    findings_.decoding_time = {{"audio and features", times.audio_and_features},
                               {"network", times.encoder},
                               {"search and causes", times.search}};
  }

  // Of the worst utterances, and of right ones if those are too few. Their audio is read again.
  void Draw(size_t count) {
    std::vector<size_t> order = RankWorst(findings_.outcomes);
    for (size_t i = 0; i < sources_.size(); ++i) {
      if (findings_.outcomes[i].errors() == 0) order.push_back(i);
    }
    for (const size_t i : order) {
      if (findings_.figures.size() == count) break;
      const double seconds = findings_.outcomes[i].seconds;
      if (seconds > kLongestUtterance) continue;
      std::vector<ScoreChunk> chunks;
      recognizer_.Run({&sources_[i], 1}, {.take_scores = [&](size_t, ScoreChunk chunk) {
                        chunks.push_back(std::move(chunk));
                      }});
      const int frames = std::max(1, static_cast<int>(seconds / model_.frame_shift()));
      reader_.Open(sources_[i], model_.sample_rate());
      findings_.figures[i] = DrawSound(
          {model_.frontend->Spectrogram(reader_.ReadRest()),
           FillPauses(chunks, frames, graph_.tokens().size()), seconds, model_.frame_shift()},
          graph_.tokens());
    }
  }

  // For the utterances that are shown, the worst first, as far as `seconds` reach.
  void AddPlayers(double seconds) {
    std::vector<size_t> shown = RankWorst(findings_.outcomes);
    shown.resize(std::min(shown.size(), findings_.worst));
    for (const auto& [i, figure] : findings_.figures) shown.push_back(i);
    for (const size_t i : shown) {
      if (findings_.players.contains(i) || findings_.outcomes[i].seconds > seconds) continue;
      seconds -= findings_.outcomes[i].seconds;
      reader_.Open(sources_[i], model_.sample_rate());
      findings_.players[i] = DrawPlayer(reader_.ReadRest(), model_.sample_rate());
    }
  }

  // The audio and the text of each outcome.
  std::span<const CorpusUtterance> sources() const { return sources_; }

 private:
  std::vector<AnalyzedUtterance> Analyze(ErrorAnalyzer& analyzer, const CorpusUtterance& recording,
                                         const Transcript& transcript,
                                         std::vector<ScoreChunk> chunks) const {
    const std::vector<std::string_view> words = SplitWords(recording.text);
    const std::vector<std::string> reference(words.begin(), words.end());
    std::vector<RecordingPart> parts;
    if (transcript.duration > kLongestUtterance) {
      parts = SplitRecording(graph_, findings_.decoder, reference, std::move(chunks));
    } else {
      parts.push_back({0, reference, transcript, std::move(chunks)});
    }
    CorpusUtterance whole = recording;
    whole.raw_text = whole.text = "";
    whole.line_speakers = {};
    std::vector<AnalyzedUtterance> analyzed;
    for (size_t i = 0; i < parts.size(); ++i) {
      const RecordingPart& part = parts[i];
      auto& [source, outcome] = analyzed.emplace_back(
          AnalyzedUtterance{whole, analyzer.Analyze(part.reference, part.transcript, part.chunks)});
      const bool is_last = i + 1 == parts.size();
      outcome.seconds = (is_last ? transcript.duration : parts[i + 1].start) - part.start;
      source.text = fmt::format("{}", fmt::join(part.reference, " "));
      source.span.start += part.start;
      if (!is_last) source.span.end = source.span.start + outcome.seconds;
      if (parts.size() > 1) source.key += fmt::format("@{:.1f}s", part.start);
    }
    return analyzed;
  }

  const AcousticModel& model_;
  const GraphDirectory& graph_;
  ReportFindings& findings_;
  UtteranceReader reader_;
  BatchRecognizer recognizer_;
  std::vector<CorpusUtterance> sources_;
};

}  // namespace

void ReportOptions::Register(Options& options) {
  options.Add("experiment", &experiment,
              "The directory in which net-train or Eesen's scripts trained the network, for the "
              "training curves. The default is <model-dir>/work/net, where hearken train does so.");
  options.Add("title", &title, "The page's heading. The default names the model and the corpus.");
  options.Add("worst", &worst,
              "The number of wrong utterances to show word by word, the worst first.");
  options.Add("spectrograms", &spectrograms,
              "The number of utterances to show with a spectrogram and posteriors.");
  options.Add("audio-seconds", &audio_seconds,
              "The most seconds of audio to embed in the page, for the utterances that it shows; 0 "
              "keeps the speakers' voices out of it.");
  options.Add("condition-seconds", &condition_seconds,
              "Seconds of audio to decode again with noise, reverberation and other changes, as a "
              "test of robustness; 0 skips the test.");
  device.Register(options);
  decoder.RegisterSearch(options);
  input.Register(options);
}

void ReportOptions::Check() const {
  if (worst < 0 || spectrograms < 0) {
    throw UsageError("--worst and --spectrograms must not be negative");
  }
  if (!(audio_seconds >= 0 && audio_seconds <= 3600 && condition_seconds >= 0 &&
        condition_seconds <= 3600))
    throw UsageError("--audio-seconds and --condition-seconds must be from 0 to 3600");
  input.raw.Format();
  decoder.Check();
}

ReportFindings EvaluateModel(const ReportOptions& options, const AcousticModel& model,
                             Backend& backend, const GraphDirectory& graph,
                             std::span<const CorpusUtterance> utterances, Tally& tally) {
  ReportFindings findings;
  findings.title = options.title;
  findings.language = graph.settings().language;
  findings.decoder = options.decoder;
  findings.decoder.frame_shift = model.frame_shift();
  findings.worst = options.worst;
  if (!options.experiment.empty()) findings.history = ReadHistory(options.experiment);
  Evaluation evaluation(options, model, backend, graph, utterances.size(), findings);
  evaluation.Run(utterances, tally);
  evaluation.Draw(options.spectrograms);
  evaluation.AddPlayers(options.audio_seconds);
  Score score;
  for (const Outcome& outcome : findings.outcomes) AddOutcome(outcome, score);
  if (options.condition_seconds > 0 && ErrorRate(score) > 100 * kWorstTestedErrorRate) {
    LogInfo("the report has no test of robustness, as most words are wrong already");
  } else if (options.condition_seconds > 0 && tally.done() > 0) {
    ConditionTest test(model, backend,
                       {options.device, options.input.raw.Format(), &graph, findings.decoder},
                       evaluation.sources(), options.condition_seconds);
    findings.conditions = ScoreConditions(test);
  }
  return findings;
}

}  // namespace hearken
