#include "recognizer/tuning/weight-sweep.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/log.h"
#include "base/strings.h"
#include "recognizer/graphs/hotword-list.h"
#include "recognizer/tuning/word-errors.h"
#include "scoring/best-cell.h"

namespace hearken {
namespace {

std::vector<float> ParseList(std::string_view name, std::string_view text) {
  std::vector<float> values;
  for (const std::string_view part : Split(text, ',')) {
    const std::optional<float> value = ParseNumber<float>(Trim(part));
    if (!value) throw UsageError("--{} must be a list such as 0.5,1,2, not '{}'", name, text);
    values.push_back(*value);
  }
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

// `stride` leads from a cell to that of the next value. A tie with that is no reason to look
// further.
void WarnAtEdge(std::string_view name, const std::vector<float>& values, float best,
                const int64_t* errors, int stride) {
  if (values.size() <= 2 || (best != values.front() && best != values.back())) return;
  if (*errors < errors[best == values.front() ? stride : -stride]) {
    LogWarning("the best value, {}, is at the end of --{}; try a wider range", best, name);
  }
}

}  // namespace

void SweepOptions::Register(Options& options) {
  options.Add("lm-weights", &lm_weights,
              "The language model weights to try in tuning, comma-separated.");
  options.Add("word-penalties", &word_penalties,
              "The word penalties to try in tuning, comma-separated.");
}

void SweepOptions::Check() const {
  DecoderSettings settings;
  for (const float weight : ParseList("lm-weights", lm_weights)) {
    for (const float penalty : ParseList("word-penalties", word_penalties)) {
      settings.lm_weight = weight;
      settings.word_penalty = penalty;
      settings.Check();
    }
  }
}

int64_t CountErrors(const GraphDirectory& graph, const DecoderSettings& settings,
                    std::span<const SweepUtterance> utterances,
                    std::vector<Transcript>* transcripts) {
  const std::optional<Hotwords> hotwords = ReadHotwords(graph, settings);
  SegmentSearch search(graph, settings, hotwords ? &*hotwords : nullptr);
  int64_t errors = 0;
  for (const SweepUtterance& utterance : utterances) {
    Transcript transcript = search.Decode(utterance.chunks);
    errors += CountErrors(utterance.reference, transcript, graph.settings().language);
    if (transcripts != nullptr) transcripts->push_back(std::move(transcript));
  }
  return errors;
}

SweepResult SweepWeights(const GraphDirectory& graph, DecoderSettings settings,
                         const SweepOptions& options, std::span<const SweepUtterance> utterances,
                         ThreadPool& pool, bool smooths) {
  options.Check();
  settings.Check();
  const std::vector<float> weights = ParseList("lm-weights", options.lm_weights);
  const std::vector<float> penalties = ParseList("word-penalties", options.word_penalties);
  std::vector<std::string> units;
  for (const SweepUtterance& utterance : utterances)
    units.insert(units.end(), utterance.reference.begin(), utterance.reference.end());
  const int64_t words = std::ssize(units);
  if (words == 0) throw Error("the references have no words, so there is no rate to compare");

  std::vector<DecoderSettings> cells;
  for (const float weight : weights) {
    for (const float penalty : penalties) {
      settings.lm_weight = weight;
      settings.word_penalty = penalty;
      cells.push_back(settings);
    }
  }
  std::vector<int64_t> errors(cells.size());
  pool.ParallelFor(static_cast<int>(cells.size()), [&](int cell, int) {
    errors[cell] = CountErrors(graph, cells[cell], utterances);
  });

  const int cols = static_cast<int>(penalties.size());
  const DoubleMatrix grid(static_cast<int>(weights.size()), cols, {errors.begin(), errors.end()});
  const GridCell best_cell = ChooseBestCell(smooths ? SmoothErrors(grid) : grid);
  const int best = best_cell.row * cols + best_cell.col;
  SweepResult result{cells[best].lm_weight, cells[best].word_penalty, "weight \\ penalty", ""};
  for (const float penalty : penalties) result.table += fmt::format(" {:7}", penalty);
  for (size_t cell = 0; cell < cells.size(); ++cell) {
    if (cell % cols == 0) result.table += fmt::format("\n{:16}", cells[cell].lm_weight);
    result.table += fmt::format(" {:7.2f}", 100.0 * errors[cell] / words);
  }
  result.table += '\n';
  result.summary =
      fmt::format("%{} {:.2f} [ {} / {} ] with --lm-weight={} --word-penalty={}",
                  AreMostlyCharacters(units) ? "CER" : "WER", 100.0 * errors[best] / words,
                  errors[best], words, result.lm_weight, result.word_penalty);
  WarnAtEdge("lm-weights", weights, result.lm_weight, &errors[best], cols);
  WarnAtEdge("word-penalties", penalties, result.word_penalty, &errors[best], 1);
  return result;
}

}  // namespace hearken
