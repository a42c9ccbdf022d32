#include "commands/words-in-a-row.h"

#include <utility>
#include <vector>

#include "base/log.h"
#include "base/strings.h"
#include "recognizer/tuning/condition-test.h"
#include "recognizer/tuning/word-errors.h"

namespace hearken {
namespace {

// These are the language model's words, also where errors are counted in characters.
bool AreSingleWords(std::span<const CorpusUtterance> utterances) {
  size_t words = 0;
  for (const CorpusUtterance& utterance : utterances) words += SplitWords(utterance.text).size();
  return 2 * words < 3 * utterances.size();
}

}  // namespace

void RetuneOnWordsInARow(const AcousticModel& model, Backend& backend,
                         BatchRecognizer::Settings settings,
                         std::span<const CorpusUtterance> utterances,
                         std::span<const SweepUtterance> scored, const TuningPlan& plan,
                         double error_rate, ThreadPool& pool, Tuning& tuning) {
  constexpr double kMostSeconds = 300;
  if (plan.fixed || error_rate > kWorstTestedErrorRate || !AreSingleWords(utterances)) return;
  settings.decoder = tuning.decoder;
  ConditionTest test(model, backend, settings, utterances, kMostSeconds);
  if (test.size() == 0) return;
  LogInfo("the utterances are single words, so the weights are also tuned on words in a row");
  std::vector<SweepUtterance> all(scored.begin(), scored.end());
  for (ConditionTest::Result& result : test.Run(Condition::kInARow, true))
    all.push_back({std::move(result.scores), ReferenceUnits(result.reference)});
  tuning = TuneDecoding(model, *settings.graph, all, plan, pool);
}

}  // namespace hearken
