// Hands a peer the very batches and rates that net-train would use, for torch_recipe.py.
#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/random.h"
#include "base/tool.h"
#include "io/files.h"
#include "model/lstm/nnet-file.h"
#include "table/table.h"
#include "train/example-source.h"
#include "train/training-setup.h"

namespace hearken {
namespace {

// Each key is the batch's number, a slash and the utterance's key.
void WriteBatches(ExampleSource& source, std::span<const int> order, size_t size, uint64_t seed,
                  TableWriter<Matrix>& writer) {
  for (size_t begin = 0; begin < order.size(); begin += size) {
    const Batch batch = source.MakeBatch(order.subspan(begin, std::min(size, order.size() - begin)),
                                         seed, std::numeric_limits<int64_t>::max());
    for (const SubBatch& part : batch.parts) {
      for (const Example& example : part.Unpack()) {
        writer.Write(fmt::format("{}/{}", begin / size, example.key), example.feats);
      }
    }
  }
}

void WriteStart(const TrainingSetup& setup, TableWriter<Matrix>& writer) {
  const TrainerOptions& options = setup.options;
  const std::vector<float> scales = InputScales(options.input, setup.feature_dim);
  const auto inputs = static_cast<int>(scales.size());
  const std::string& dir = setup.paths.model_dir;
  WriteObject(dir + "/first.nnet", true, RandomModel(options, inputs, setup.tokens));
  WriteFile(dir + "/settings", options.Settings());
  writer.Write("scales", Matrix(1, inputs, scales));

  const int steps = (setup.train.size() - 1) / options.batch_size + 1;
  Matrix rates(options.epochs, steps);
  int64_t step = 0;
  for (float& rate : rates.values()) rate = options.RateAt(step++, steps);
  writer.Write("rates", rates);

  std::vector<int> order(setup.valid.size());
  std::iota(order.begin(), order.end(), 0);
  WriteBatches(*setup.MakeSource(Pass::kInference), order, options.batch_size, 0, writer);
}

void WriteEpoch(const TrainingSetup& setup, int epoch, TableWriter<Matrix>& writer) {
  const TrainerOptions& options = setup.options;
  const uint64_t seed = DeriveSeed(options.seed, int64_t{epoch} - 1);
  WriteBatches(*setup.MakeSource(Pass::kTraining), setup.train.ShuffledOrder(seed),
               options.batch_size, seed, writer);
}

}  // namespace
}  // namespace hearken

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe(
        "Write to <dir>/inputs.ark the batches of an epoch of net-train with the same arguments.\n"
        "Epoch 0 gives the validation set, the inputs' scales and each step's learning rate,\n"
        "and also writes first.nnet and settings.",
        "epoch-inputs --epoch=1 data/train data/valid data/lang/units.txt ark:labels.txt dir");
    hearken::TrainerOptions options;
    options.Register(cli);
    int epoch = 0;
    cli.Add("epoch", &epoch, "Counted from 1.");
    const auto [train, valid, units, labels, dir] =
        cli.Parse("train-data-dir", "valid-data-dir", "units.txt", "labels-rspecifier", "dir");
    options.Check();
    if (epoch < 0 || !options.init_model.empty()) {
      throw hearken::UsageError("--epoch must be at least 0, and --init-model left out");
    }

    const hearken::TrainerPaths paths{train, valid, units, labels, dir};
    const hearken::TrainingSetup setup(options, paths);
    hearken::TableWriter<hearken::Matrix> writer("ark:" + dir + "/inputs.ark");
    epoch == 0 ? hearken::WriteStart(setup, writer) : hearken::WriteEpoch(setup, epoch, writer);
    writer.Close();
  });
}
