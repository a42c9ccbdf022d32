#include "matrix/cpu/int8/lstm.h"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace hearken::int8 {
namespace {

using cpu::Range;
using cpu::RoundUp;

constexpr int kGates = 4;
constexpr int kPeepholes = 3;

// Time goes by in chunks of at most about this many frames and steps. A chunk's inputs are
// projected all at once, and the sums are still in the cache when its steps need them.
constexpr int kChunkFrames = 384;
constexpr int kChunkSteps = 96;
// The most frames in a projection's product, and in a step's. Every kernel's tile divides them.
constexpr int kProjectedAtOnce = 192;
constexpr int kSteppedAtOnce = 24;

struct Direction {
  PackedMatrix projection;
  PackedMatrix recurrence;
  const float* biases;
  const float* peepholes;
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
      return more.begin >= 0 && more.end <= batch.steps() && more.size() <= kChunkSteps &&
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

// Where things lie in a direction's packed weights, which start with the biases and peepholes, and
// how much scratch memory a batch takes.
struct Sizes {
  explicit Sizes(const LstmShape& shape)
      : padded(RoundUp(shape.cells, kPanel)),
        input_bytes(RoundUp(shape.inputs, kRun)),
        hidden_bytes(RoundUp(shape.cells, kRun)),
        projection(size_t{kGates + kPeepholes} * padded),
        recurrence(projection + PackedMatrix::Size(kGates * shape.cells, shape.inputs, kGates)),
        direction(recurrence + PackedMatrix::Size(kGates * shape.cells, shape.cells, kGates)) {}

  static size_t ChunkCapacity(const BatchLayout& batch) {
    return std::min(std::max(kChunkFrames, batch.size()), batch.rows());
  }

  size_t OfSweep(const BatchLayout& batch) const {
    return RoundUp<size_t>(ChunkCapacity(batch) * (kGates * padded + 1) +
                               batch.size() * (padded + hidden_bytes / sizeof(float) + 1),
                           cpu::kLineFloats);
  }

  size_t OfWorker(const BatchLayout& batch) const {
    return std::max(kProjectedAtOnce * (input_bytes / sizeof(float)),
                    padded + std::min<size_t>(kSteppedAtOnce, batch.size()) * kGates * padded);
  }

  int padded;  // Cells.
  size_t input_bytes;
  size_t hidden_bytes;
  size_t projection;
  size_t recurrence;
  size_t direction;
};

class Runner {
 public:
  Runner(const Kernels& kernels, const LstmShape& shape, const float* packed)
      : kernels_(kernels), sizes_(shape), cells_(shape.cells), padded_(sizes_.padded) {
    for (int i = 0; i < shape.directions; ++i, packed += sizes_.direction) {
      directions_.push_back(
          {{kernels, kGates * cells_, shape.inputs, kGates, packed + sizes_.projection},
           {kernels, kGates * cells_, cells_, kGates, packed + sizes_.recurrence},
           packed,
           packed + kGates * padded_});
    }
  }

  void Run(cpu::Workers& workers, const BatchLayout& batch, ConstMatrixView input,
           MatrixView output, MatrixView carried, float* scratch) const {
    const int count = static_cast<int>(directions_.size());
    std::vector<Sweep> sweeps;
    sweeps.reserve(count);
    for (int i = 0; i < count; ++i) {
      sweeps.push_back(Start(i, batch, output, scratch + i * sizes_.OfSweep(batch)));
    }
    Resume(carried, sweeps.front());
    const int parts = cpu::DivideUp(workers.size(), count);
    const auto for_each_part = [&](const auto& action) {
      workers.ForEach(count * parts, [&](int task, cpu::Scratch& own) {
        const Sweep& sweep = sweeps[task % count];
        if (sweep.rows.size() > 0) action(sweep, task / count, own.Get(sizes_.OfWorker(batch)));
      });
    };
    while (true) {
      for (Sweep& sweep : sweeps) sweep.Advance(batch);
      if (sweeps.front().rows.size() + sweeps.back().rows.size() == 0) break;
      for_each_part([&](const Sweep& sweep, int part, float* own) {
        Project(sweep, input, cpu::Part(sweep.rows.size(), parts, part, 12), own);
      });
      for_each_part([&](const Sweep& sweep, int part, float* own) {
        Recur(sweep, batch, cpu::Part(batch.active(sweep.steps.begin), parts, part), own);
      });
    }
    for (int i = 0; i < carried.rows(); ++i)
      std::copy_n(sweeps.front().state + ptrdiff_t{i} * padded_, cells_, &carried(i, 0));
  }

 private:
  void Resume(ConstMatrixView carried, const Sweep& sweep) const {
    std::vector<float> hidden(carried.empty() ? 0 : padded_);
    for (int i = 0; i < carried.rows(); ++i) {
      std::copy_n(&carried(i, 0), cells_, sweep.state + ptrdiff_t{i} * padded_);
      std::copy_n(&carried(i, cells_), cells_, hidden.begin());
      sweep.hidden_scales[i] = sweep.weights.recurrence.QuantizeInput(
          hidden.data(), sweep.hidden + i * sizes_.hidden_bytes);
    }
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
    sweep.projected =
        reinterpret_cast<int32_t*>(take(Sizes::ChunkCapacity(batch) * kGates * padded_));
    sweep.state = take(utterances * padded_);
    sweep.hidden =
        reinterpret_cast<uint8_t*>(take(utterances * sizes_.hidden_bytes / sizeof(float)));
    sweep.hidden_scales = take(utterances);
    sweep.projected_scales = take(Sizes::ChunkCapacity(batch));
    std::fill_n(sweep.state, utterances * padded_, 0.0F);
    std::fill_n(sweep.hidden, utterances * sizes_.hidden_bytes, kInputZero);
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
      matrix.MultiplyCold(inputs, count, sweep.projected + first * matrix.width());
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
        weights.recurrence.Multiply(sweep.hidden + first * sizes_.hidden_bytes, count, sums,
                                    last_weights_first);
        last_weights_first = !last_weights_first;
        for (int utterance = first; utterance < first + count; ++utterance) {
          const int row = batch.row(utterance, step);
          const int frame = row - sweep.rows.begin;
          float& hidden_scale = sweep.hidden_scales[utterance];
          kernels_.scale.step_cells(
              {padded_,
               weights.projection.Scaled(sweep.projected, frame, sweep.projected_scales[frame]),
               weights.recurrence.Scaled(sums, utterance - first, hidden_scale), weights.biases,
               weights.peepholes, sweep.state + ptrdiff_t{utterance} * padded_, hidden});
          hidden_scale = weights.recurrence.QuantizeInput(
              hidden, sweep.hidden + utterance * sizes_.hidden_bytes);
          std::copy_n(hidden, cells_, &sweep.output(row, 0));
        }
      }
    }
  }

  const Kernels& kernels_;
  Sizes sizes_;
  int cells_;
  int padded_;
  std::vector<Direction> directions_;
};

}  // namespace

size_t PackedLstmSize(const LstmShape& shape) { return shape.directions * Sizes(shape).direction; }

void PackLstm(const LstmShape& shape, std::span<const LstmWeights> directions, float* packed) {
  const Sizes sizes(shape);
  for (const LstmWeights& weights : directions) {
    float* next = PadParts(weights.bias, kGates, packed);
    for (const std::span<const float> peephole : weights.peepholes)
      next = PadParts(peephole, 1, next);
    PackedMatrix::Pack(weights.input, kGates, packed + sizes.projection);
    PackedMatrix::Pack(weights.recurrent, kGates, packed + sizes.recurrence);
    packed += sizes.direction;
  }
}

size_t LstmScratchSize(const LstmShape& shape, const BatchLayout& batch, int workers) {
  const Sizes sizes(shape);
  return shape.directions * sizes.OfSweep(batch) + workers * sizes.OfWorker(batch);
}

void Lstm(const Kernels& kernels, cpu::Workers& workers, cpu::Scratch& scratch,
          const LstmArgs& args, MatrixView output) {
  Runner(kernels, args.shape, args.packed.data())
      .Run(workers, args.batch, cpu::OnHost(args.input), output, cpu::OnHost(args.state),
           scratch.Get(LstmScratchSize(args.shape, args.batch, 0)));
}

}  // namespace hearken::int8
