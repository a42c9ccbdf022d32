#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "matrix/cpu/int8/ops.h"
#include "matrix/cpu/int8/packed-matrix.h"

namespace hearken::int8 {
namespace {

using cpu::Range;
using cpu::RoundUp;

constexpr int kGates = 4;
constexpr int kPeepholes = 3;

// Time goes by in chunks of about this many frames. A chunk's inputs are projected all at once,
// and the sums are still in the cache when its steps need them.
constexpr int kChunkFrames = 384;
// The most frames in a projection's product, and in a step's. Every kernel's tile divides them.
constexpr int kProjectedAtOnce = 192;
constexpr int kSteppedAtOnce = 24;

struct Direction {
  PackedMatrix projection;
  PackedMatrix recurrence;
  std::vector<float> biases;
  std::vector<float> peepholes;
};

// One direction's way through a batch.
struct Sweep {
  const Direction& weights;
  bool backward;
  MatrixView output;  // Its columns of the layer's.
  // The present chunk, and for each of its frames the projection and its scale.
  Range steps;
  Range rows = {};
  int32_t* projected = nullptr;
  float* projected_scales = nullptr;
  // For each utterance, the cells and the quantised output of the step before.
  float* state = nullptr;
  float* hidden_scales = nullptr;
  uint8_t* hidden = nullptr;

  // Moves to the next chunk, which is empty at the end.
  void Advance(const BatchLayout& batch) {
    const std::span<const int> offsets = batch.offsets();
    const auto takes = [&](Range more) {
      return more.begin >= 0 && more.end <= batch.steps() &&
             (more.size() == 1 || offsets[more.end] - offsets[more.begin] <= kChunkFrames);
    };
    if (backward) {
      for (steps.end = steps.begin; takes({steps.begin - 1, steps.end});) --steps.begin;
    } else {
      for (steps.begin = steps.end; takes({steps.begin, steps.end + 1});) ++steps.end;
    }
    rows = {offsets[steps.begin], offsets[steps.end]};
  }
};

class Lstm final : public Op {
 public:
  Lstm(const LayerWeights& weights, float* memory)
      : cells_(weights.matrices[1].values.cols()), padded_(RoundUp(cells_, kPanel)) {
    std::span<const float> vectors = weights.vectors;
    const auto next_matrix = [&](size_t index) {
      const QuantizedMatrix& matrix = weights.matrices[index];
      float* own = std::exchange(memory, memory + PackedMatrix::Size(matrix, kGates));
      return PackedMatrix(kernels_, matrix, kGates, own);
    };
    const auto next_vectors = [&](int count) {
      const std::span<const float> own = vectors.first(count * cells_);
      vectors = vectors.subspan(own.size());
      return PadParts(own, count);
    };
    for (size_t i = 0; i < weights.matrices.size(); i += 2) {
      directions_.push_back(
          {next_matrix(i), next_matrix(i + 1), next_vectors(kGates), next_vectors(kPeepholes)});
    }
  }

  size_t SharedScratchSize(const BatchLayout& batch) const override {
    return directions_.size() * SweepSize(batch);
  }

  size_t WorkerScratchSize(const BatchLayout& batch) const override {
    return std::max(kProjectedAtOnce * (directions_[0].projection.depth() / sizeof(float)),
                    padded_ + std::min<size_t>(kSteppedAtOnce, batch.size()) * kGates * padded_);
  }

  void Run(cpu::Workers& workers, const BatchLayout& batch, ConstMatrixView input,
           MatrixView output, float* scratch) const override {
    const int count = static_cast<int>(directions_.size());
    std::vector<Sweep> sweeps;
    sweeps.reserve(count);
    for (int i = 0; i < count; ++i) {
      sweeps.push_back(Start(i, batch, output, scratch + i * SweepSize(batch)));
    }
    const int parts = cpu::DivideUp(workers.size(), count);
    const auto for_each_part = [&](const auto& action) {
      workers.ForEach(count * parts, [&](int task, cpu::Scratch& own) {
        const Sweep& sweep = sweeps[task % count];
        if (sweep.rows.size() > 0) action(sweep, task / count, own.Get(WorkerScratchSize(batch)));
      });
    };
    while (true) {
      for (Sweep& sweep : sweeps) sweep.Advance(batch);
      if (sweeps.front().rows.size() + sweeps.back().rows.size() == 0) return;
      for_each_part([&](const Sweep& sweep, int part, float* own) {
        Project(sweep, input, cpu::Part(sweep.rows.size(), parts, part, 12), own);
      });
      for_each_part([&](const Sweep& sweep, int part, float* own) {
        Recur(sweep, batch, cpu::Part(batch.active(sweep.steps.begin), parts, part), own);
      });
    }
  }

 private:
  static size_t ChunkCapacity(const BatchLayout& batch) {
    return std::min(std::max(kChunkFrames, batch.size()), batch.rows());
  }

  size_t HiddenBytes() const { return directions_[0].recurrence.depth(); }

  size_t SweepSize(const BatchLayout& batch) const {
    return RoundUp<size_t>(ChunkCapacity(batch) * (kGates * padded_ + 1) +
                               batch.size() * (padded_ + HiddenBytes() / sizeof(float) + 1),
                           cpu::kLineFloats);
  }

  // Going backward, an utterance's state waits untouched until its last frame is reached.
  Sweep Start(int direction, const BatchLayout& batch, MatrixView output, float* memory) const {
    const auto take = [&](size_t size) { return std::exchange(memory, memory + size); };
    const size_t utterances = batch.size();
    const int step = direction == 0 ? 0 : batch.steps();
    Sweep sweep{directions_[direction],
                direction != 0,
                output.Cols(direction * cells_, cells_),
                {step, step}};
    sweep.projected = reinterpret_cast<int32_t*>(take(ChunkCapacity(batch) * kGates * padded_));
    sweep.state = take(utterances * padded_);
    sweep.hidden = reinterpret_cast<uint8_t*>(take(utterances * HiddenBytes() / sizeof(float)));
    sweep.hidden_scales = take(utterances);
    sweep.projected_scales = take(ChunkCapacity(batch));
    std::fill_n(sweep.state, utterances * padded_, 0.0F);
    std::fill_n(sweep.hidden, utterances * HiddenBytes(), kInputZero);
    std::fill_n(sweep.hidden_scales, utterances, 0.0F);
    return sweep;
  }

  // `frames` counts from the start of the chunk.
  static void Project(const Sweep& sweep, ConstMatrixView input, Range frames, float* scratch) {
    const PackedMatrix& matrix = sweep.weights.projection;
    auto* inputs = reinterpret_cast<uint8_t*>(scratch);
    for (ptrdiff_t first = frames.begin; first < frames.end; first += kProjectedAtOnce) {
      const int count = std::min<int>(kProjectedAtOnce, frames.end - first);
      for (int i = 0; i < count; ++i) {
        sweep.projected_scales[first + i] = matrix.QuantizeInput(
            &input(sweep.rows.begin + first + i, 0), inputs + i * matrix.depth());
      }
      matrix.Multiply(inputs, count, sweep.projected + first * matrix.width());
    }
  }

  // Takes some utterances through the chunk's steps.
  void Recur(const Sweep& sweep, const BatchLayout& batch, Range utterances, float* scratch) const {
    const Direction& weights = sweep.weights;
    float* hidden = scratch;
    auto* sums = reinterpret_cast<int32_t*>(scratch + padded_);
    bool last_weights_first = false;
    for (int done = 0; done < sweep.steps.size(); ++done) {
      const int step = sweep.backward ? sweep.steps.end - 1 - done : sweep.steps.begin + done;
      const int end = std::min(utterances.end, batch.active(step));
      for (int first = utterances.begin; first < end; first += kSteppedAtOnce) {
        const int count = std::min(kSteppedAtOnce, end - first);
        weights.recurrence.Multiply(sweep.hidden + first * HiddenBytes(), count, sums,
                                    last_weights_first);
        last_weights_first = !last_weights_first;
        for (int utterance = first; utterance < first + count; ++utterance) {
          const int row = batch.row(utterance, step);
          const int frame = row - sweep.rows.begin;
          float& hidden_scale = sweep.hidden_scales[utterance];
          kernels_.scale.step_cells(
              {padded_,
               weights.projection.Scaled(sweep.projected, frame, sweep.projected_scales[frame]),
               weights.recurrence.Scaled(sums, utterance - first, hidden_scale),
               weights.biases.data(), weights.peepholes.data(),
               sweep.state + ptrdiff_t{utterance} * padded_, hidden});
          hidden_scale =
              weights.recurrence.QuantizeInput(hidden, sweep.hidden + utterance * HiddenBytes());
          std::copy_n(hidden, cells_, &sweep.output(row, 0));
        }
      }
    }
  }

  Kernels kernels_;
  int cells_;
  int padded_;
  std::vector<Direction> directions_;
};

}  // namespace

size_t PackedLstmSize(const LayerWeights& weights) {
  size_t size = 0;
  for (const QuantizedMatrix& matrix : weights.matrices) size += PackedMatrix::Size(matrix, kGates);
  return size;
}

std::unique_ptr<Op> MakeLstm(const LayerWeights& weights, float* memory) {
  return std::make_unique<Lstm>(weights, memory);
}

}  // namespace hearken::int8
