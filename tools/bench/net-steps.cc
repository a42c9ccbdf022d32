// Times steps of training, inference or CTC on synthetic data, for bench.py.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>

#include "base/random.h"
#include "base/stopwatch.h"
#include "base/tool.h"
#include "matrix/open-backend.h"
#include "net/prototype.h"
#include "net/scorer.h"
#include "train/ctc-objective.h"
#include "train/optimizer.h"

namespace hearken {
namespace {

struct Workload {
  std::string task = "train";
  int layers = 4;
  int cells = 320;
  int inputs = 120;
  int outputs = 60;
  int batch = 16;
  int frames = 400;
  int labels = 50;
  int repeats = 3;
};

// Lengths fall evenly to 80% of the longest, and labels in proportion.
std::vector<Example> MakeExamples(const Workload& work, int cols) {
  Random random(1);
  std::vector<Example> examples(work.batch);
  for (int i = 0; i < work.batch; ++i) {
    const double share = 1 - 0.2 * i / std::max(work.batch - 1, 1);
    const auto frames = static_cast<int>(std::lround(work.frames * share));
    examples[i].feats = Matrix(frames, cols);
    for (float& value : examples[i].feats.values()) value = random.Uniform(-1.7, 1.7);
    examples[i].labels.resize(std::max(frames * work.labels / work.frames, 1));
    for (int32_t& label : examples[i].labels) label = 1 + random.Below(work.outputs - 1);
  }
  return examples;
}

Model MakeModel(const Workload& work) {
  const float range = 1 / std::sqrt(static_cast<float>(work.cells));
  const int width = 2 * work.cells;
  Model model;
  for (int layer = 0; layer < work.layers; ++layer) {
    AppendLayer({{LayerType::kBiLstm, layer == 0 ? work.inputs : width, width}, range}, 1, model);
  }
  AppendLayer({{LayerType::kAffine, width, work.outputs}, range}, 1, model);
  AppendLayer({{LayerType::kSoftmax, work.outputs, work.outputs}}, 1, model);
  return model;
}

// Prints the median seconds of a step, after one to warm up, and the frames in a step.
void Report(const Workload& work, int frames, const std::function<void()>& step) {
  step();
  std::vector<double> seconds(work.repeats);
  for (double& time : seconds) {
    const Stopwatch watch;
    step();
    time = watch.Elapsed();
  }
  std::ranges::sort(seconds);
  fmt::print("{} {}\n", seconds[seconds.size() / 2], frames);
}

void Run(const Workload& work, Backend& backend) {
  const std::vector<Example> examples =
      MakeExamples(work, work.task == "ctc" ? work.outputs : work.inputs);
  const Batch batch{{SubBatch(examples)}, {}};
  const SubBatch& part = batch.parts.front();
  const int frames = part.packed.layout.rows();
  if (work.task == "ctc") {
    DeviceBuffer logits(backend);
    DeviceBuffer gradient(backend);
    const CtcArgs args{part.packed.layout, part.labels, logits.Assign(part.packed.frames),
                       gradient.Resize(frames, work.outputs)};
    Report(work, frames, [&] { HEARKEN_CHECK(AllFinite(backend.CtcLoss(args))); });
  } else if (work.task == "infer") {
    Scorer scorer(backend, MakeModel(work), true, {});
    std::vector<ConstMatrixView> feats;
    feats.reserve(examples.size());
    for (const Example& example : examples) feats.push_back(example.feats);
    Report(work, frames,
           [&] { HEARKEN_CHECK(AllFinite(scorer.Score(feats, part.keys).front().values())); });
  } else if (work.task == "train") {
    Network network(backend, MakeModel(work));
    CtcObjective objective(network);
    Optimizer optimizer(network, UpdateRule::kSgd, {});
    TimeSpent time;
    Report(work, frames, [&] {
      HEARKEN_CHECK(objective.Run(Pass::kTraining, batch, time, &batch).stats.utterances ==
                    work.batch);
      const Stopwatch watch;
      optimizer.Update(SgdSettings(1e-4F / frames, 0.9F));
      backend.Synchronize();
      time.update += watch.Elapsed();
    });
    LogVerbose(1, "{}", time.Summary());
  } else {
    throw UsageError("--task must be train, infer or ctc");
  }
}

}  // namespace
}  // namespace hearken

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Print the median seconds and the frames of a step on synthetic data.",
                 "net-steps --task=train --layers=4 --cells=320 --num-threads=1");
    hearken::Workload work;
    cli.Add("task", &work.task, "train, infer or ctc.");
    cli.Add("layers", &work.layers, "BiLSTM layers.");
    cli.Add("cells", &work.cells, "Cells in each direction.");
    cli.Add("inputs", &work.inputs, "Feature dimension.");
    cli.Add("outputs", &work.outputs, "Tokens, the blank included.");
    cli.Add("batch", &work.batch, "Utterances in a step.");
    cli.Add("frames", &work.frames, "Frames of the longest utterance.");
    cli.Add("labels", &work.labels, "Labels of the longest utterance.");
    cli.Add("repeats", &work.repeats, "Timed steps.");
    hearken::BackendOptions device;
    device.Register(cli);
    cli.Parse();
    if (std::min({work.batch, work.frames, work.repeats, work.outputs - 1}) < 1) {
      throw hearken::UsageError("sizes must be at least 1, and --outputs at least 2");
    }
    hearken::Run(work, *hearken::OpenBackend(device));
  });
}
