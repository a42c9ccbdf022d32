#include "commands/train/validation.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/log.h"
#include "base/strings.h"
#include "commands/calibration.h"
#include "io/output.h"
#include "recognizer/word-errors.h"
#include "report/report.h"

namespace hearken {

namespace {

// As hearken transcribe runs the model by default, whatever the training did.
BackendOptions InferenceDevice(const LstmModel& model, const Backend& trainer,
                               BackendOptions device) {
  device.use_gpu = trainer.is_gpu() ? UseGpu::kYes : UseGpu::kNo;
  device.precision = model.encoder && !trainer.is_gpu()
                         ? CpuPrecisionFor(model.encoder->source.precision)
                         : Precision::kFp32;
  device.tf32 = false;
  if (model.encoder) device.pass = Pass::kInference;
  return device;
}

std::unique_ptr<Backend> OpenIfOther(Backend& trainer, const BackendOptions& device) {
  if (trainer.precision() == device.precision &&
      trainer.is_gpu() == (device.use_gpu == UseGpu::kYes))
    return nullptr;
  trainer.ReleaseScratch();
  return OpenBackend(device);
}

}  // namespace

Validation::Validation(const LstmModel& model, Backend& trainer, const TrainCommandOptions& options,
                       std::span<const CorpusUtterance> utterances, std::string work)
    : own_backend_(OpenIfOther(trainer, InferenceDevice(model, trainer, options.device))),
      backend_(own_backend_ ? *own_backend_ : trainer),
      model_(model.Load(backend_)),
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
    LogInfo("the validation set is small, so the weights of --init are kept");
    plan.fixed = base->graph.settings();
    plan.prior_scales = {base->acoustic.prior_scale};
  }
  tuning_ = TuneDecoding(model_, graph_, scored, plan, pool);
  model_.prior_scale = tuning_.prior_scale;
  const Calibration calibration =
      plan.fixed && plan.fixed->calibration.confidence_weights
          ? plan.fixed->calibration
          : Calibrate(model_, backend_,
                      {options_.device, options_.input.raw.Format(), &graph_, tuning_.decoder},
                      utterances_, static_cast<double>(tuning_.errors) / result_.words);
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
