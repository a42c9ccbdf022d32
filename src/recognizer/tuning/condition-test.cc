#include "recognizer/tuning/condition-test.h"

#include <algorithm>
#include <numeric>

#include "io/files.h"
#include "recognizer/tuning/word-errors.h"

namespace hearken {
namespace {

BatchRecognizer::Settings WithTimes(BatchRecognizer::Settings settings) {
  settings.decoder.times = true;
  return settings;
}

}  // namespace

ConditionTest::ConditionTest(const AcousticModel& model, Backend& backend,
                             const BatchRecognizer::Settings& settings,
                             std::span<const CorpusUtterance> utterances, double most_seconds)
    : rate_(model.sample_rate()),
      language_(settings.graph->settings().language),
      recognizer_(model, backend, WithTimes(settings), utterances.size()) {
  constexpr double kLongestSeconds = 120;
  std::vector<size_t> order(utterances.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [](size_t i) { return Scramble(i); });
  UtteranceReader reader(settings.raw);
  double seconds = 0;
  for (const size_t i : order) {
    if (seconds >= most_seconds) break;
    // A FIFO or standard input has been used up.
    const std::string& name = utterances[i].audio;
    if (name == "-" || (FileExists(name) && !IsRegularFile(name))) continue;
    Samples samples;
    try {
      reader.Open(utterances[i], rate_);
      for (Samples block; !(block = reader.Next()).empty();) {
        samples.insert(samples.end(), block.begin(), block.end());
        if (samples.size() > SampleCount(kLongestSeconds, rate_)) throw Error("it is too long");
      }
    } catch (const Error&) {
      continue;  // The caller has named it, in decoding the whole set.
    }
    seconds += static_cast<double>(samples.size()) / rate_;
    audio_.push_back(std::move(samples));
    texts_.push_back(utterances[i].text);
  }
}

std::vector<ConditionTest::Result> ConditionTest::Run(Condition condition, bool keep_scores) {
  const std::vector<TestRecording> recordings = ApplyCondition(condition, audio_, rate_);
  std::vector<Result> results(recordings.size());
  std::vector<std::span<const float>> samples;
  samples.reserve(recordings.size());
  for (const TestRecording& recording : recordings) samples.emplace_back(recording.samples);

  BatchRecognizer::Handlers handlers;
  if (keep_scores)
    handlers.take_scores = [&](size_t i, ScoreChunk chunk) {
      results[i].scores.push_back(std::move(chunk));
    };
  handlers.deliver = [&](size_t i, Recognition recognition) {
    if (!recognition.failure.empty())
      throw Error("{}: {}", DescribeCondition(condition), recognition.failure);
    Result& result = results[i];
    for (const size_t utterance : recordings[i].utterances)
      result.reference += texts_[utterance] + ' ';
    result.transcript = std::move(recognition.transcript);
    const std::vector<std::string> units = ReferenceUnits(result.reference);
    result.errors = CountErrors(units, result.transcript, language_);
    result.is_right = MarkRightWords(units, result.transcript, language_);
  };
  recognizer_.Run(samples, handlers);
  return results;
}

}  // namespace hearken
