#include "base/stop-signals.h"
#include "base/tool.h"
#include "train/batch-feed.h"
#include "train/parallel/launch.h"
#include "train/trainer.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Train a BiLSTM-CTC network from start to finish, validating it after each epoch.\n"
        "The labels table covers both data directories. <model-dir> receives final.nnet,\n"
        "label.counts and input.conf. The same command resumes a run that was stopped.\n"
        "Under mpirun or srun, the ranks share each batch and train one model.",
        "net-train --epochs=40 data/train data/valid data/lang/units.txt ark:exp/labels.txt exp");
    hearken::TrainerOptions options;
    options.Register(cli);
    hearken::BackendOptions device{.pass = hearken::Pass::kTraining};
    device.Register(cli);
    hearken::RankOptions parallel;
    parallel.Register(cli);
    std::string log_file;
    cli.Add("log-file", &log_file, "Also append the messages to this file.");
    const auto [train, valid, units, labels, dir] = cli.Parse(
        "train-data-dir", "valid-data-dir", "units.txt", "labels-rspecifier", "model-dir");
    options.Complete(cli);
    if (options.uses_audio()) device.cpu_precision = hearken::Precision::kInt16;
    for (const char* name : {"layers", "cells", "bidirectional"}) {
      if (!options.init_model.empty() && cli.WasSet(name)) {
        throw hearken::UsageError("--init-model sets the layers, so leave out --{}", name);
      }
    }
    const hearken::TrainerPaths paths{train, valid, units, labels, dir};

    RunOnRanks(parallel, device, [&](hearken::Ranks& ranks, const hearken::BackendOptions& own) {
      if (!log_file.empty() && ranks.leads()) hearken::CopyLogTo(log_file);
      const auto backend = hearken::OpenBackend(own);
      if (options.data_threads == 0)
        options.data_threads = ChooseDataThreads(options, *backend, own.num_threads);
      if (Train(options, paths, *backend, hearken::CatchStopSignals(), ranks)) return;
      throw hearken::Error("stopped by a signal; the same command resumes from {}/checkpoint",
                           paths.model_dir);
    });
  });
}
