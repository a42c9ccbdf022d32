// Times steps of training, inference or CTC on synthetic or given data, for bench.py.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

#include "base/random.h"
#include "base/stopwatch.h"
#include "base/tool.h"
#include "matrix/open-backend.h"
#include "model/encoder-runner.h"
#include "model/lstm/lstm-encoder.h"
#include "model/lstm/nnet-file.h"
#include "model/lstm/prototype.h"
#include "table/table.h"
#include "train/ctc-objective.h"
#include "train/optimizer.h"

namespace hearken {
namespace {

enum class Task { kTrain, kInfer, kCtc };
constexpr std::string_view EnumNames(Task) { return "train infer ctc"; }

struct Workload {
  Task task = Task::kTrain;
  int layers = 4;
  int cells = 320;
  int inputs = 120;
  int outputs = 60;
  int batch = 16;
  int frames = 400;
  int labels = 50;
  int repeats = 3;
  float learn_rate = 1e-4F;
  std::string folder;
  std::string result;
};

std::vector<Example> ReadExamples(const std::string& folder) {
  RandomAccessTableReader<std::vector<int32_t>> labels("ark:" + folder + "/labels.txt");
  std::vector<Example> examples;
  for (auto& [key, feats] : TableReader<Matrix>("ark:" + folder + "/feats.ark")) {
    const std::vector<int32_t>* found = labels.Find(key);
    if (found == nullptr) throw Error("{} has no labels for {}", labels.name(), key);
    examples.push_back({key, std::move(feats), *found});
  }
  if (examples.empty()) throw Error("{}/feats.ark is empty", folder);
  return examples;
}

// Lengths fall evenly to 80% of the longest, and labels in proportion.
std::vector<Example> MakeExamples(const Workload& work, int cols) {
  if (!work.folder.empty()) return ReadExamples(work.folder);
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

Nnet MakeModel(const Workload& work) {
  if (!work.folder.empty()) return ReadObject<Nnet>(work.folder + "/model");
  const float range = 1 / std::sqrt(static_cast<float>(work.cells));
  const int width = 2 * work.cells;
  Nnet model;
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

void WriteResult(const Workload& work, const std::vector<Matrix>& matrices) {
  if (work.result.empty()) return;
  TableWriter<Matrix> writer("ark:" + work.result);
  for (size_t i = 0; i < matrices.size(); ++i) writer.Write(std::to_string(i), matrices[i]);
  writer.Close();
}

void TimeCtc(const Workload& work, const SubBatch& part, Backend& backend) {
  const BatchLayout& layout = part.packed.layout;
  DeviceBuffer logits(backend);
  DeviceBuffer gradient(backend);
  const CtcArgs args{layout, part.labels, logits.Assign(part.packed.frames),
                     gradient.Resize(layout.rows(), part.packed.frames.cols())};
  std::vector<float> losses;
  Report(work, layout.rows(), [&] {
    losses = backend.CtcLoss(args);
    HEARKEN_CHECK(AllFinite(losses));
  });
  if (work.result.empty()) return;
  logits.Release();
  std::vector<Matrix> result;
  result.emplace_back(1, layout.size(), losses);
  result.push_back(Download(backend, gradient.view()));
  WriteResult(work, result);
}

void Run(const Workload& work, Backend& backend) {
  std::vector<Example> examples =
      MakeExamples(work, work.task == Task::kCtc ? work.outputs : work.inputs);
  const Batch batch{{SubBatch(examples)}, {}};
  const SubBatch& part = batch.parts.front();
  const int frames = part.packed.layout.rows();
  if (work.task == Task::kCtc) {
    examples.clear();
    TimeCtc(work, part, backend);
  } else if (work.task == Task::kInfer) {
    const LstmEncoder encoder(backend, InferenceNnet(MakeModel(work)));
    EncoderRunner runner(encoder, backend);
    std::vector<ConstMatrixView> feats;
    feats.reserve(examples.size());
    for (const Example& example : examples) feats.push_back(example.feats);
    std::vector<Matrix> scores;
    Report(work, frames, [&] {
      scores = runner.Run(feats, part.keys);
      HEARKEN_CHECK(AllFinite(scores.front().values()));
    });
    WriteResult(work, scores);
  } else {
    Network network(backend, MakeModel(work));
    CtcObjective objective(network);
    Optimizer optimizer(network, UpdateRule::kSgd, {});
    TimeSpent time;
    Report(work, frames, [&] {
      HEARKEN_CHECK(objective.Run(Pass::kTraining, batch, time, &batch).stats.utterances ==
                    part.packed.layout.size());
      const Stopwatch watch;
      optimizer.Update(SgdSettings(work.learn_rate / frames, 0.9F));
      backend.Synchronize();
      time.update += watch.Elapsed();
    });
    LogVerbose(1, "{}", time.Summary());
    if (!work.result.empty()) WriteObject(work.result, true, network.ToModel());
  }
}

}  // namespace
}  // namespace hearken

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Print the median seconds and the frames of a step, by default on synthetic data.",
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
    cli.Add("learn-rate", &work.learn_rate, "SGD's rate, for the mean gradient of a frame.");
    cli.Add("folder", &work.folder, "Take its model, feats.ark and labels.txt as the work.");
    cli.Add("result", &work.result,
            "Write here the trained model, or an archive of the log posteriors, or one of CTC's "
            "losses and packed gradient.");
    hearken::BackendOptions device;
    device.Register(cli);
    cli.Parse();
    if (work.task != hearken::Task::kInfer) device.pass = hearken::Pass::kTraining;
    for (const char* name : {"layers", "cells", "inputs", "outputs", "batch", "frames", "labels"}) {
      if (!work.folder.empty() && cli.WasSet(name)) {
        throw hearken::UsageError("--folder sets the sizes, so leave out --{}", name);
      }
    }
    if (std::min({work.batch, work.frames, work.repeats, work.outputs - 1}) < 1) {
      throw hearken::UsageError("sizes must be at least 1, and --outputs at least 2");
    }
    hearken::Run(work, *hearken::OpenBackend(device));
  });
}
