#include "train/frozen/layer-probe.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "feat/transform/cmvn.h"
#include "feat/transform/frames.h"
#include "matrix/cpu/cpu-backend.h"
#include "train/ctc-objective.h"
#include "train/optimizer.h"
#include "train/training-setup.h"

namespace hearken {
namespace {

Batch MakeBatch(std::span<const Example> examples) {
  Batch batch;
  batch.AddParts(examples, TrainerOptions::kMaxFramesOnCpu);
  return batch;
}

// False if the numbers overflow.
bool TrainBriefly(std::span<const Example> examples, const TrainerOptions& schedule,
                  Network& network, CtcObjective& objective) {
  constexpr int kFramesInBatch = 400;
  constexpr int kMostStepsInEpoch = 25;
  const int steps_in_epoch = std::min(kMostStepsInEpoch, static_cast<int>(examples.size()));
  Optimizer optimizer(network, UpdateRule::kAdamW, {}, true);
  Random random(0);
  for (int step = 0; step < schedule.epochs * steps_in_epoch; ++step) {
    std::vector<Example> drawn;
    for (int frames = 0; frames < kFramesInBatch && drawn.size() < examples.size();
         frames += drawn.back().feats.rows())
      drawn.emplace_back(examples[random.Below(static_cast<int>(examples.size()))]).seed =
          random.Next();
    TimeSpent ignored;
    const double norm = objective.Run(Pass::kTraining, MakeBatch(drawn), ignored).gradient_norm;
    if (!std::isfinite(norm)) return false;
    const float rate = schedule.RateAt(step, steps_in_epoch);
    UpdateSettings settings = AdamWSettings(rate, schedule.weight_decay, step + 1);
    settings.gradient_scale = static_cast<float>(
        1 / std::max(static_cast<double>(drawn.size()), norm / schedule.max_grad_norm));
    optimizer.Update(MuonSettingsFor(rate, schedule.weight_decay), settings);
  }
  return true;
}

}  // namespace

LayerProbe::LayerProbe(std::vector<int> layers, std::span<const EncodedExample> train,
                       std::span<const EncodedExample> valid, const ProbeInput& input)
    : layers_(std::move(layers)),
      train_(train),
      valid_(valid),
      input_(input),
      stats_(layers_.size()) {
  if (train.empty()) throw Error("every utterance is too short for a frame of the encoder");
  for (const EncodedExample& example : train) {
    for (size_t i = 0; i < stats_.size(); ++i)
      AccumulateCmvnStats(example.layers[i].Decompress(), stats_[i]);
  }
}

LayerMix LayerProbe::Mix(int first, int last) const {
  const auto begin = layers_.begin() + (first - layers_[0]);
  const int count = last - first + 1;
  return LayerMix::Even({begin, begin + count},
                        std::span(stats_).subspan(first - layers_[0], count));
}

std::vector<Example> LayerProbe::Prepare(std::span<const EncodedExample> encoded,
                                         const LayerMix& mix) const {
  std::vector<Example> examples;
  for (const EncodedExample& source : encoded) {
    const Matrix feats =
        SubsampleFrames(source.Mixed(mix, mix.layers[0] - layers_[0]), -input_.repeat, 0);
    Example example{source.key, SubsampleFrames(feats, input_.subsample, 0), source.labels};
    if (ExampleFault(example).empty()) examples.push_back(std::move(example));
  }
  return examples;
}

double LayerProbe::MeasureLoss(const LayerMix& mix) const {
  std::vector<Example> train = Prepare(train_, mix);
  std::vector<Example> valid = Prepare(valid_, mix);
  if (train.empty() || valid.empty()) return HUGE_VAL;
  DoubleMatrix stats;
  for (const Example& example : train) AccumulateCmvnStats(example.feats, stats);
  for (std::vector<Example>* set : {&train, &valid}) {
    for (Example& example : *set) ApplyCmvn(stats, true, example.feats);
  }

  TrainerOptions schedule;
  schedule.layers = 1;
  schedule.cells = 32;
  schedule.epochs = 10;
  schedule.learn_rate = 0.01F;
  schedule.weight_decay = 1;
  schedule.decay_fraction = 0.7F;
  Nnet model = RandomModel(schedule, mix.weights.cols(), input_.tokens);
  model.layers[0].dropout = {.forward = schedule.dropout, .forward_step = true};
  CpuBackend backend(1,
                     CpuBackend::Offers(Precision::kInt16) ? Precision::kInt16 : Precision::kFp32);
  Network network(backend, model);
  CtcObjective objective(network);
  if (!TrainBriefly(train, schedule, network, objective)) return HUGE_VAL;
  TimeSpent ignored;
  const EpochStats result = objective.Run(Pass::kInference, MakeBatch(valid), ignored).stats;
  return result.labels > 0 ? result.loss / static_cast<double>(result.labels) : HUGE_VAL;
}

}  // namespace hearken
