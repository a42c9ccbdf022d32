#include "commands/pack-tuning.h"

#include <fmt/format.h>

#include <map>
#include <optional>
#include <utility>

#include "base/counted.h"
#include "base/log.h"
#include "base/tally.h"
#include "commands/calibration.h"
#include "commands/words-in-a-row.h"
#include "corpus/recording-list.h"
#include "io/files.h"
#include "recognizer/stream/stream.h"
#include "recognizer/tuning/word-errors.h"
#include "text/transcripts.h"

namespace hearken {
namespace {

// An even sample of the keys and their texts.
std::vector<CorpusUtterance> ReadSample(const std::string& data_dir) {
  constexpr size_t kMostUtterances = 300;
  std::vector<std::pair<std::string, std::string>> all;
  for (const auto& [key, words] : OpenTranscripts(data_dir + "/text"))
    all.emplace_back(key, fmt::format("{}", fmt::join(words, " ")));
  std::vector<CorpusUtterance> sample(std::min(all.size(), kMostUtterances));
  for (size_t i = 0; i < sample.size(); ++i)
    std::tie(sample[i].key, sample[i].text) = all[i * all.size() / sample.size()];
  return sample;
}

std::vector<ScoredUtterance> ScoreAudio(const AcousticModel& model, Backend& backend,
                                        const BackendOptions& device,
                                        const AudioInputOptions& input, const std::string& data_dir,
                                        std::span<const CorpusUtterance> sample,
                                        std::vector<CorpusUtterance>& readable) {
  std::vector<ScoredUtterance> scored(sample.size(), {{}, "it is not in wav.scp"});
  std::map<std::string, ListedRecording> listed;
  try {
    if (!FileExists(data_dir + "/wav.scp")) throw Error("{} has no wav.scp", data_dir);
    for (const ListedRecording& recording : ListRecordings({&data_dir, 1}, input))
      listed.emplace(recording.utterance.key, recording);
  } catch (const Error& error) {
    if (!FileExists(data_dir + "/feats.scp")) throw;
    for (ScoredUtterance& utterance : scored) utterance.failure = error.what();
  }
  std::vector<size_t> places;
  for (size_t i = 0; i < sample.size(); ++i) {
    const auto found = listed.find(sample[i].key);
    if (found == listed.end()) continue;
    scored[i].failure = found->second.failure;
    if (!scored[i].failure.empty()) continue;
    readable.emplace_back(found->second.utterance).text = sample[i].text;
    places.push_back(i);
  }
  for (size_t i = 0; ScoredUtterance & result :
                     ScoreUtterances(model, backend, {device, input.raw.Format()}, readable))
    scored[places[i++]] = std::move(result);
  return scored;
}

// Kaldi's data directories often outlive their audio. The VAD cannot run on features, so each such
// utterance is one segment.
void ScoreFeatures(const LstmModel& stored, const AcousticModel& model, Backend& backend,
                   const std::string& path, std::span<const CorpusUtterance> sample,
                   std::span<ScoredUtterance> scored) {
  const auto has_failed = [](const ScoredUtterance& utterance) {
    return !utterance.failure.empty();
  };
  const auto first = std::ranges::find_if(scored, has_failed);
  if (first == scored.end() || !FileExists(path)) return;
  LogInfo("taking {} from {}, as the audio cannot be read: {}",
          Counted(std::ranges::count_if(scored, has_failed), "utterance"), path, first->failure);
  const FbankFrontend frontend(stored.frontend);
  RandomAccessTableReader<Matrix> features("scp:" + path);
  EncoderRunner runner(*model.encoder, backend);
  SegmentBatcher batcher(model, runner);
  std::map<size_t, Stream> streams;
  for (size_t i = 0; i < sample.size(); ++i) {
    const Matrix* feats = has_failed(scored[i]) ? features.Find(sample[i].key) : nullptr;
    if (feats == nullptr || feats->empty()) continue;
    if (stored.frontend.input.options.InputDim(feats->cols()) != model.encoder->input_dim()) {
      throw Error("{} has {} columns, which are not the model's features", path, feats->cols());
    }
    FrontendState state;
    streams.try_emplace(i, batcher, StreamOptions{.keep_scores = true})
        .first->second.AcceptInput(
            WithContext(sample[i].key, [&] { return frontend.FromFeatures(*feats, state).rows; }));
  }
  batcher.Flush();
  for (auto& [i, stream] : streams) scored[i] = {stream.Poll().scores, ""};
}

}  // namespace

PackTuner::PackTuner(const LstmModel& model, const std::string& data_dir,
                     const AudioInputOptions& input, const BackendOptions& device)
    : settings_{device, input.raw.Format()},
      backend_(OpenBackend(device)),
      model_(model.Load(*backend_)) {
  const std::vector<CorpusUtterance> sample = ReadSample(data_dir);
  std::vector<ScoredUtterance> scored =
      ScoreAudio(model_, *backend_, device, input, data_dir, sample, readable_);
  ScoreFeatures(model, model_, *backend_, data_dir + "/feats.scp", sample, scored);
  Tally tally;
  for (size_t i = 0; i < sample.size(); ++i) {
    if (!scored[i].failure.empty()) {
      tally.Skip(sample[i].key, scored[i].failure + ", and it has no features");
      continue;
    }
    utterances_.push_back({std::move(scored[i].chunks), {}});
    texts_.push_back(sample[i].text);
    tally.Done();
  }
  tally.RequireSome();
}

Tuning PackTuner::Tune(const GraphDirectory& graph, bool tunes_priors) {
  const TextRules rules = graph.FindRules();
  for (size_t i = 0; i < texts_.size(); ++i)
    utterances_[i].reference = ReferenceUnits(rules.Apply(texts_[i]));
  ThreadPool pool(settings_.device.num_threads);
  const TuningPlan plan{
      .grid = {.lm_weights = "0.2,0.3,0.45,0.65,0.9,1.25,1.7,2.3"},
      .by_axis = true,
      .prior_scales = tunes_priors ? TuningPlan().prior_scales : std::vector{model_.prior_scale},
      .tries_unknown_words = false};
  Tuning tuning = TuneDecoding(model_, graph, utterances_, plan, pool);
  LogInfo("{}, each by itself: {}", Counted(utterances_.size(), "validation utterance"),
          tuning.sweep.summary);
  for (CorpusUtterance& utterance : readable_) utterance.text = rules.Apply(utterance.text);
  const int64_t errors = tuning.errors;
  double words = 0;
  for (const SweepUtterance& utterance : utterances_) words += std::ssize(utterance.reference);
  RetuneOnWordsInARow(model_, *backend_, {settings_.device, settings_.raw, &graph}, readable_,
                      utterances_, plan, errors / words, pool, tuning);
  model_.prior_scale = tuning.prior_scale;
  ApplyCalibration(
      Calibrate(model_, *backend_, {settings_.device, settings_.raw, &graph, tuning.decoder},
                readable_, errors / words),
      model_, graph, utterances_, pool, tuning);
  if (tuning.errors != errors)
    LogInfo("with the model's final settings: {}", Counted(tuning.errors, "error"));
  return tuning;
}

}  // namespace hearken
