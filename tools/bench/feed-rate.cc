// Times the preparation of batches with no network to wait for, for feeding.py.
#include <limits>

#include "base/stopwatch.h"
#include "base/tool.h"
#include "train/batch-feed.h"

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Print the frames a second that net-train would prepare for a GPU.",
                 "feed-rate --data-threads=4 data/train data/valid units.txt ark:labels.txt");
    hearken::TrainerOptions options;
    options.Register(cli);
    double seconds = 3;
    cli.Add("seconds", &seconds, "How long to go on.");
    const auto [train, valid, units, labels] =
        cli.Parse("train-data-dir", "valid-data-dir", "units.txt", "labels-rspecifier");
    options.Complete(cli);
    options.Check();

    const hearken::TrainerPaths paths{train, valid, units, labels, ""};
    const hearken::TrainingSetup setup(options, paths);
    hearken::BatchFeed feed(setup, hearken::Pass::kTraining, true);
    const hearken::Stopwatch watch;
    const auto queue = feed.Start(0, std::numeric_limits<int>::max());
    int64_t frames = 0;
    // Whole rounds, in which each thread makes a batch.
    for (int count = 0; watch.Elapsed() < seconds || count % std::max(options.data_threads, 1) != 0;
         ++count) {
      const hearken::Batch batch = queue->Pop().value_or(hearken::Batch());
      for (const hearken::SubBatch& part : batch.parts) frames += part.packed.layout.rows();
    }
    fmt::print("{}\n", static_cast<double>(frames) / watch.Elapsed());
  });
}
