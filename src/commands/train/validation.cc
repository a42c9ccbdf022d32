#include "commands/train/validation.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/log.h"
#include "base/strings.h"
#include "commands/calibration.h"
#include "commands/words-in-a-row.h"
#include "io/output.h"
#include "model/segment-room.h"
#include "recognizer/tuning/word-errors.h"
#include "report/report.h"

namespace hearken {

// As hearken transcribe would run it by default, whatever the training did.
Validation::Loaded Validation::Load(const LstmModel& model, Backend& trainer,
                                    BackendOptions device) {
  device.tf32 = false;
  device.pass = Pass::kInference;
  const auto load = [&](UseGpu use_gpu, Precision precision) {
    device.use_gpu = use_gpu;
    device.precision = precision;
    Loaded loaded;
    if (trainer.precision() != precision || trainer.is_gpu() != (use_gpu == UseGpu::kYes))
      loaded.backend = OpenBackend(device);
    Backend& backend = loaded.backend ? *loaded.backend : trainer;
    loaded.model = model.Load(backend);
    if (backend.is_gpu()) RequireRoomForSegment(loaded.model, backend);
    return loaded;
  };
  trainer.ReleaseScratch();
  try {
    if (trainer.is_gpu()) return load(UseGpu::kYes, Precision::kFp32);
  } catch (const OutOfMemory& error) {
    LogWarning("validating on the CPU, as the model does not fit the GPU: {}", error.what());
  }
  return load(UseGpu::kNo,
              model.encoder ? CpuPrecisionFor(model.encoder->source.precision) : Precision::kFp32);
}

Validation::Validation(const LstmModel& model, Backend& trainer, const TrainCommandOptions& options,
                       std::span<const CorpusUtterance> utterances, std::string work)
    : loaded_(Load(model, trainer, options.device)),
      backend_(loaded_.backend ? *loaded_.backend : trainer),
      model_(loaded_.model),
      has_encoder_(model.encoder),
      options_(options),
      utterances_(utterances),
      work_(std::move(work)),
      graph_(work_ + "/graph") {
  std::string text;
  for (const CorpusUtterance& utterance : utterances) text += utterance.text + ' ';
  const std::vector<std::string> units = ReferenceUnits(text);
  result_.words = std::ssize(units);
  result_.by_characters = AreMostlyCharacters(units);
  const std::vector<std::string_view> words = SplitWords(text);
  const auto is_unknown = [&](std::string_view word) { return !graph_.graph().FindWord(word); };
  result_.unknown_share = static_cast<double>(std::ranges::count_if(words, is_unknown)) /
                          static_cast<double>(words.size());
}

const Tuning& Validation::Tune(const StoredModel* base, ThreadPool& pool) {
  constexpr int64_t kFewestToRetune = 200;
  std::vector<SweepUtterance> scored;
  for (ScoredUtterance& result : ScoreUtterances(
           model_, backend_, {options_.device, options_.input.raw.Format()}, utterances_)) {
    const CorpusUtterance& utterance = utterances_[scored.size()];
    if (!result.failure.empty()) throw Error("{}: {}", utterance.where, result.failure);
    scored.push_back({std::move(result.chunks), ReferenceUnits(utterance.text)});
  }
  TuningPlan plan{options_.grid};
  if (base != nullptr && result_.words < kFewestToRetune) {
    LogInfo("the validation set is small, so the decoding weights of --init are kept");
    plan.fixed = base->graph.settings();
    plan.prior_scales = {base->acoustic.prior_scale};
  }
  tuning_ = TuneDecoding(model_, graph_, scored, plan, pool);
  const double error_rate = static_cast<double>(tuning_.errors) / result_.words;
  RetuneOnWordsInARow(model_, backend_, {options_.device, options_.input.raw.Format(), &graph_},
                      utterances_, scored, plan, error_rate, pool, tuning_);
  model_.prior_scale = tuning_.prior_scale;
  const Calibration calibration =
      plan.fixed && plan.fixed->calibration.confidence_weights
          ? plan.fixed->calibration
          : Calibrate(model_, backend_,
                      {options_.device, options_.input.raw.Format(), &graph_, tuning_.decoder},
                      utterances_, error_rate);
  ApplyCalibration(calibration, model_, graph_, scored, pool, tuning_);
  result_.errors = tuning_.errors;

  std::string hypotheses;
  for (size_t i = 0; i < utterances_.size(); ++i)
    hypotheses += FormatTextLines(utterances_[i].key, tuning_.transcripts[i]);
  tuning_.settings.Write(work_ + "/graph");
  WriteFile(work_ + "/valid-weights.txt",
            plan.fixed ? "" : tuning_.sweep.table + tuning_.sweep.summary + '\n');
  WriteFile(work_ + "/valid-hypotheses.txt", hypotheses);
  return tuning_;
}

void Validation::WriteReport(const std::string& title, const std::string& path) const {
  ReportOptions report{.title = title,
                       .experiment = work_ + "/net",
                       .input = options_.input,
                       .device = options_.device,
                       .decoder = tuning_.decoder};
  // Each second is decoded under a dozen conditions, which is slow with a pretrained encoder.
  if (has_encoder_) report.condition_seconds = 20;
  Output output = Output::ToPath(path);
  Tally tally;
  const ReportFindings findings =
      EvaluateModel(report, model_, backend_, graph_, utterances_, tally);
  tally.RequireSome();
  output.Write(FormatPage(findings));
  output.Close();
  if (tally.skipped() > 0) tally.Report();
}

}  // namespace hearken
