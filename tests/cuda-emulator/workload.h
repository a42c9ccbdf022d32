#pragma once
#include "model/lstm/prototype.h"
#include "support/test-support.h"
#include "train/ctc-objective.h"

namespace hearken {

// A small network and a batch, which between them reach every barrier in the kernels. CTC has more
// states than a warp has lanes, and the gradient more values than a block has threads.
class Workload {
 public:
  static constexpr int kUtterances = 4;
  static constexpr int kInputs = 3;
  static constexpr int kLabels = 17;

  explicit Workload(Backend& backend) : network_(backend, MakeModel()) { network_.gradient(); }

  static Batch MakeBatch(int shortest = kLabels + 2) {
    std::vector<Example> examples(kUtterances);
    for (int i = 0; i < kUtterances; ++i) {
      examples[i] = {fmt::format("u{}", i), RandomMatrix(shortest + i, kInputs, i), {}, 10U + i};
      for (int n = 0; n < kLabels; ++n) examples[i].labels.push_back(1 + (n + i) % 3);
    }
    Batch batch;
    batch.AddParts(examples, 1 << 20);
    return batch;
  }

  BatchResult Run(const Batch& batch, const Batch* next = nullptr) {
    TimeSpent time;
    network_.backend().Fill(network_.gradient(), 0);
    return objective_.Run(Pass::kTraining, batch, time, next);
  }

  // The gradient of the usual batch, followed by its norm.
  Matrix Gradient() {
    const Batch batch = MakeBatch();
    const double norm = Run(batch, &batch).gradient_norm;
    const Matrix gradient = Download(network_.backend(), network_.gradient());
    Matrix result(1, gradient.cols() + 1);
    *std::ranges::copy(gradient.values(), result.data()).out = static_cast<float>(norm);
    return result;
  }

  Network& network() { return network_; }

 private:
  static Nnet MakeModel() {
    const DropoutSpec dropout{.forward = 0.2F, .forward_step = true};
    Nnet model;
    AppendLayer(
        {{.type = LayerType::kBiLstm, .input_dim = kInputs, .output_dim = 12, .dropout = dropout},
         0.8F},
        1, model);
    AppendLayer({{LayerType::kAffine, 12, 4}, 0.8F}, 1, model);
    AppendLayer({{LayerType::kSoftmax, 4, 4}}, 1, model);
    return model;
  }

  Network network_;
  CtcObjective objective_{network_};
};

}  // namespace hearken
