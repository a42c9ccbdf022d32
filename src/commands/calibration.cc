#include "commands/calibration.h"

#include <algorithm>

#include "align/aligner.h"
#include "base/log.h"
#include "base/strings.h"
#include "model/priors.h"
#include "recognizer/decoding/confidence.h"
#include "recognizer/decoding/speech-gate.h"
#include "recognizer/graphs/pronouncer.h"
#include "recognizer/tuning/condition-test.h"

namespace hearken {
namespace {

// Adds the misfit of each run of a reference's words that is about as long as a short command.
void MeasureMisfits(const ConditionTest::Result& result, const GraphDirectory& graph,
                    const Pronouncer& pronouncer, std::vector<double>& misfits) {
  constexpr size_t kFewestUnits = 5;
  constexpr float kNever = 1e4F;
  std::vector<TextWord> words;
  for (const std::string_view word : SplitWords(result.reference)) {
    std::vector<Spelling>& spellings =
        words.emplace_back(TextWord{"", pronouncer.Pronounce(word)}).spellings;
    if (spellings.empty()) return;
    spellings.resize(std::min(spellings.size(), kMostSpellings));
  }
  FrameCosts costs(graph.tokens().size());
  for (const ScoreChunk& chunk : result.scores) costs.Append(chunk.scores);
  if (words.empty() || costs.frames() == 0) return;
  const int32_t separator = graph.tokens().separator();
  const std::vector<WordRange> anywhere(costs.frames(), {0, static_cast<int32_t>(words.size())});
  const Alignment alignment =
      AlignWords(words, separator, costs, anywhere, {.gap = kNever, .skip = kNever});
  if (alignment.cost >= kNever) return;

  double cost = 0;
  size_t units = 0;
  int32_t frame = 0;
  for (size_t i = 0; i < words.size(); ++i) {
    const auto pass_to = [&](int32_t end) {
      for (; frame < end; ++frame) cost += PauseCost(costs, separator, frame);
    };
    for (const Spike& spike : alignment.words[i]) {
      for (pass_to(spike.begin); frame < spike.end; ++frame) cost += costs.Cost(frame, spike.unit);
      ++units;
    }
    const bool is_last = i + 1 == words.size();
    if (is_last) pass_to(costs.frames());
    if (is_last || units >= kFewestUnits)
      misfits.push_back(Misfit(std::exchange(cost, 0), std::exchange(units, 0)));
  }
}

// Adds the measure of speech at the middle of each right word.
void MeasureWords(const ConditionTest::Result& result, double frame_shift,
                  std::vector<double>& measures) {
  for (const ScoreChunk& chunk : result.scores) {
    const std::vector<float> frames = MeasureSpeech(chunk.scores, frame_shift);
    for (size_t i = 0; i < result.is_right.size(); ++i) {
      const Transcript::Word& word = result.transcript.words[i];
      const int64_t frame =
          static_cast<int64_t>((word.start + word.end) / 2 / frame_shift) - chunk.first_frame;
      if (result.is_right[i] && frame >= 0 && frame < std::ssize(frames))
        measures.push_back(frames[frame]);
    }
  }
}

double Quantile(std::vector<double> values, double share) {
  const auto place =
      values.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace

Calibration Calibrate(const AcousticModel& model, Backend& backend,
                      BatchRecognizer::Settings settings,
                      std::span<const CorpusUtterance> utterances, double error_rate) {
  if (error_rate > kWorstTestedErrorRate) {
    LogInfo("the confidences are not calibrated, as most of the validation words are wrong");
    return {};
  }
  constexpr double kMostSeconds = 300;
  constexpr size_t kFewestSamples = 40;
  constexpr double kAcceptedShare = 0.98;
  constexpr double kLowestThreshold = 3.5;
  const GraphDirectory& graph = *settings.graph;
  settings.decoder.calibration = {.reject_threshold = 0};
  ConditionTest test(model, backend, settings, utterances, kMostSeconds);
  Calibration calibration;
  if (test.size() == 0) {
    LogWarning(
        "the confidences are not calibrated, as no validation utterance has audio of at most two "
        "minutes");
    return calibration;
  }

  const Pronouncer pronouncer(graph, "", graph.settings().language);
  const Priors priors(model.label_counts, model.prior_scale);
  std::vector<JudgedWord> words;
  std::vector<double> misfits;
  std::vector<double> measures;
  for (const Condition condition :
       {Condition::kClean, Condition::kWhiteNoise, Condition::kBabble, Condition::kMusic}) {
    for (ConditionTest::Result& result : test.Run(condition, true)) {
      for (ScoreChunk& chunk : result.scores) priors.Apply(chunk.scores);
      for (size_t i = 0; i < result.is_right.size(); ++i)
        words.push_back({result.transcript.words[i].evidence, result.is_right[i]});
      MeasureWords(result, model.frame_shift(), measures);
      if (condition == Condition::kClean) MeasureMisfits(result, graph, pronouncer, misfits);
    }
  }
  if (measures.size() >= kFewestSamples) {
    // Well below nearly all the speech that there is to go by.
    constexpr double kHighestSpeechThreshold = 5;
    calibration.speech_threshold = static_cast<float>(
        std::clamp(0.7 * Quantile(measures, 0.01), 0.0, kHighestSpeechThreshold));
  }
  if (!graph.settings().lexicon_free) calibration.confidence_weights = FitConfidenceWeights(words);
  if (misfits.size() >= kFewestSamples) {
    calibration.reject_threshold =
        static_cast<float>(std::max(Quantile(misfits, kAcceptedShare), kLowestThreshold));
  }
  LogVerbose(1, "calibrated on {} words: --speech-threshold={:.2f} --reject-threshold={:.2f}",
             words.size(), calibration.speech_threshold, calibration.reject_threshold);
  return calibration;
}

}  // namespace hearken
