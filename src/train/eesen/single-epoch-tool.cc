#include "train/eesen/single-epoch-tool.h"

#include <optional>

#include "base/input-record.h"
#include "base/log.h"
#include "io/file-name.h"
#include "matrix/open-backend.h"
#include "model/lstm/nnet-file.h"
#include "train/parallel/launch.h"

namespace hearken {
namespace {

std::string JobDirectory(const std::string& model_in, const std::string& model_out) {
  const bool validating = model_out.empty();
  const FileName name = validating ? FileName::ForInput(model_in) : FileName::ForOutput(model_out);
  if (name.kind != FileName::Kind::kPath) {
    throw UsageError(
        "jobs exchange files beside <model-{}>, so with --num-jobs it must be a file's path",
        validating ? "in" : "out");
  }
  return name.text + (validating ? ".cv.jobs" : ".tr.jobs");
}

// Scripts hand the number to bc, which takes no exponent.
void LogAccuracy(std::string_view name, const EpochStats& stats) {
  std::string number = fmt::format("{:g}", stats.TokenAccuracy());
  if (number.find('e') != std::string::npos) number = fmt::format("{:f}", stats.TokenAccuracy());
  LogBareLine(fmt::format("{} >> {}% <<", name, number));
}

}  // namespace

void RunSingleEpochTool(CommandLine& cli, SingleEpochOptions& options) {
  options.Register(cli);
  bool binary = true;
  cli.Add("binary", &binary, "Write the model in binary form.");
  // Eesen's trainers take a GPU without being asked.
  BackendOptions device{.use_gpu = UseGpu::kOptional, .pass = Pass::kTraining};
  device.Register(cli);
  const auto [feats, labels, in, out] =
      cli.Parse("feats-rspecifier", "labels-rspecifier", "model-in", "[model-out]");
  if (options.cross_validate != out.empty()) {
    throw UsageError("give either <model-out> or --cross-validate=true");
  }
  options.Check();
  AllowRewrite(in);  // A model may be trained in place.
  if (LaunchedRanks() > 1 && options.jobs.num_jobs == 1) {
    LogWarning("each of the {} ranks works alone here; net-train shares batches among them",
               LaunchedRanks());
  }

  // The jobs connect first, so that each can tell the others of any failure from here on.
  std::optional<JobGroup> jobs;
  if (options.jobs.num_jobs > 1) jobs.emplace(options.jobs, JobDirectory(in, out));
  SingleEpochResult result;
  try {
    const auto backend = OpenBackend(device);
    auto model = ReadObject<Nnet>(in);
    // Opened first, so that a mistyped path does not cost an epoch.
    std::optional<Output> output;
    if (!out.empty() && options.jobs.job_id == 1) output.emplace(out);
    result = RunSingleEpoch(options, *backend, feats, labels, model, jobs ? &*jobs : nullptr);
    if (output) {
      Codec<Nnet>::Write(*output, binary, model);
      output->Close();
    }
    if (jobs) jobs->Leave();
  } catch (const std::exception& error) {
    if (jobs) jobs->Abort(error.what());
    throw;
  }
  if (jobs && jobs->leads()) LogAccuracy("TOTAL TOKEN_ACCURACY", result.all_jobs);
  // A job without data has no accuracy of its own.
  LogAccuracy(options.targets == Targets::kSequence ? "TOKEN_ACCURACY" : "FRAME_ACCURACY",
              result.own.utterances > 0 ? result.own : result.all_jobs);
}

}  // namespace hearken
