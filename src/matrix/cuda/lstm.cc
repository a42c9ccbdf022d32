#include "matrix/cuda/lstm.h"

#include <cstdint>

#include "matrix/cuda/launch.h"
#include "matrix/cuda/lstm-kernels.h"
#include "matrix/cuda/matrix-kernels.h"

namespace hearken::cuda {
namespace {

// Where each array starts among the packed parameters. The forward tiles come first. The input
// weights are both directions' W stacked, so that one product serves both.
struct Packing {
  Packing(const LstmShape& shape, Pass pass) {
    const size_t outputs = shape.outputs();
    backward_tiles = size_t{CountParts(shape.cells, kTileCells)} * kTileCells * 4 * outputs;
    input_weights = backward_tiles * (pass == Pass::kTraining ? 2 : 1);
    cell_parameters = input_weights + 4 * outputs * shape.inputs;
    size = cell_parameters + kCellParameters * outputs;
  }

  size_t backward_tiles;
  size_t input_weights;
  size_t cell_parameters;
  size_t size;
};

// Where each array of an LstmStep starts in the scratch, after the two factors that take turns.
struct ScratchLayout {
  ScratchLayout(const LstmShape& shape, Pass pass, const BatchLayout& batch) {
    const bool training = pass == Pass::kTraining;
    const size_t outputs = shape.outputs();
    factor_size =
        size_t{CountParts(batch.size(), kWideTile)} * kWideTile * outputs * (training ? 4 : 1);
    carried_cells = 2 * factor_size;
    sums = carried_cells + batch.size() * outputs;
    size = sums + (training ? kCellParameters * outputs * batch.size() : 0);
  }

  size_t factor_size;
  size_t carried_cells;
  size_t sums;
  size_t size;
};

// A row of the reserve holds the gates, then in training the previous cells and hidden state.
DeviceView Gates(const LstmArgs& args) { return args.reserve.Cols(0, 4 * args.shape.outputs()); }
DeviceView PreviousCells(const LstmArgs& args) {
  return args.reserve.Cols(4 * args.shape.outputs(), args.shape.outputs());
}
DeviceView PreviousHidden(const LstmArgs& args) {
  return args.reserve.Cols(5 * args.shape.outputs(), args.shape.outputs());
}

ConstDeviceView InputWeights(const LstmArgs& args) {
  return {args.packed.data() + Packing(args.shape, args.pass).input_weights,
          4 * args.shape.outputs(), args.shape.inputs};
}

enum class Sweep { kForward, kBackward };

// Each direction takes whole frames of the batch, from opposite ends. A launch's arguments then
// say all that it needs of the layout.
template <typename Action>
void ForEachStep(const LstmArgs& args, Sweep sweep, int tile_utterances, float* scratch,
                 const Action& launch) {
  const Packing packing(args.shape, args.pass);
  const ScratchLayout layout(args.shape, args.pass, args.batch);
  HEARKEN_CHECK(reinterpret_cast<uintptr_t>(args.packed.data()) % sizeof(float4) == 0);
  LstmStep step;
  step.cells = args.shape.cells;
  step.directions = args.shape.directions;
  step.tile_utterances = tile_utterances;
  step.tiles = args.packed.data() + (sweep == Sweep::kForward ? 0 : packing.backward_tiles);
  step.cell_parameters = args.packed.data() + packing.cell_parameters;
  step.dropout = args.dropout;
  step.mask = Readable(args.mask);
  step.gates = Writable(Gates(args));
  if (args.pass == Pass::kTraining) {
    step.previous_cells = Writable(PreviousCells(args));
    step.previous_hidden = Writable(PreviousHidden(args));
  }
  step.carried_cells = scratch + layout.carried_cells;

  const int last = args.batch.steps() - 1;
  const auto frame = [&](int t) { return LstmFrame{args.batch.row(0, t), args.batch.active(t)}; };
  for (int n = 0; n <= last; ++n) {
    const int t = sweep == Sweep::kForward ? n : last - n;
    step.first_direction = frame(t);
    if (step.directions == 2) step.second_direction = frame(last - t);
    step.factor = scratch + n % 2 * layout.factor_size;
    step.next_factor = scratch + (1 - n % 2) * layout.factor_size;
    launch(step);
  }
}

}  // namespace

size_t LstmRunner::PackedSize(const LstmShape& shape, Pass pass) {
  return Packing(shape, pass).size;
}

int LstmRunner::ReserveWidth(const LstmShape& shape, Pass pass) {
  return (pass == Pass::kTraining ? 6 : 4) * shape.outputs();
}

size_t LstmRunner::ScratchBytes(const LstmShape& shape, Pass pass, const BatchLayout& batch) {
  return ScratchLayout(shape, pass, batch).size * sizeof(float);
}

// A step waits for its last block, so a second wave of blocks would double its time.
int LstmRunner::TileUtterances(const LstmArgs& args) const {
  const size_t blocks = size_t{CountParts(args.batch.size(), kNarrowTile)} *
                        CountParts(args.shape.cells, kTileCells) * args.shape.directions;
  const bool fits = blocks <= static_cast<size_t>(multiprocessors_) * kResidentStepBlocks;
  return fits || args.batch.size() <= kNarrowTile ? kNarrowTile : kWideTile;
}

float* LstmRunner::ZeroedScratch(const LstmArgs& args) {
  const size_t bytes = ScratchBytes(args.shape, args.pass, args.batch);
  std::byte* memory = scratch_.Get(bytes);
  Check(cudaMemsetAsync(memory, 0, bytes, stream_), "clearing an LSTM's state");
  return reinterpret_cast<float*>(memory);
}

void LstmRunner::Pack(const LstmShape& shape, Pass pass, const float* parameters, float* packed) {
  const Packing packing(shape, pass);
  QueuePackRecurrent(stream_, parameters + shape.recurrent_offset(), shape.direction_size(),
                     shape.cells, shape.directions, packed,
                     pass == Pass::kTraining ? packed + packing.backward_tiles : nullptr);
  const auto stack = [&](size_t begin, size_t end, float* target) {
    for (int direction = 0; direction < shape.directions; ++direction) {
      Check(cudaMemcpyAsync(target + direction * (end - begin),
                            parameters + direction * shape.direction_size() + begin,
                            (end - begin) * sizeof(float), cudaMemcpyDeviceToDevice, stream_),
            "packing an LSTM's weights");
    }
  };
  stack(0, shape.recurrent_offset(), packed + packing.input_weights);
  stack(shape.bias_offset(), shape.direction_size(), packed + packing.cell_parameters);
}

void LstmRunner::Forward(const LstmArgs& args, DeviceView output) {
  float* scratch = ZeroedScratch(args);
  blas_.Multiply({args.input}, Transposed(InputWeights(args)), Blas::Result::kOverwrite,
                 Gates(args));
  float* cells = scratch + ScratchLayout(args.shape, args.pass, args.batch).carried_cells;
  if (!args.state.empty())
    QueueResumeLstm(stream_, Readable(args.state), TileUtterances(args), scratch, cells);
  ForEachStep(args, Sweep::kForward, TileUtterances(args), scratch,
              [&](const LstmStep& step) { QueueLstmStep(stream_, step, Writable(output)); });
  if (!args.state.empty())
    QueueSaveCells(stream_, cells, Writable(args.state.Cols(0, args.shape.cells)));
}

void LstmRunner::Backward(const LstmArgs& args, const LstmGradientArgs& gradients) {
  const LstmShape& shape = args.shape;
  float* scratch = ZeroedScratch(args);
  const DeviceView sums(scratch + ScratchLayout(shape, args.pass, args.batch).sums,
                        args.batch.size(), kCellParameters * shape.outputs());
  ForEachStep(args, Sweep::kBackward, TileUtterances(args), scratch, [&](const LstmStep& step) {
    QueueLstmGradientStep(stream_, step, Readable(gradients.output_grad), sums.data());
  });

  if (!gradients.input_grad.empty()) {
    blas_.Multiply({Gates(args)}, {InputWeights(args)}, Blas::Result::kOverwrite,
                   gradients.input_grad);
  }
  const int cells = shape.cells;
  for (int direction = 0; direction < shape.directions; ++direction) {
    const auto own = [&](DeviceView view, int arrays) {
      return view.Cols(direction * arrays * cells, arrays * cells);
    };
    float* grad = gradients.parameter_grad.data() + direction * shape.direction_size();
    const Blas::Factor gate_grads = Transposed(own(Gates(args), 4));
    blas_.Multiply(gate_grads, {args.input}, Blas::Result::kAdd, {grad, 4 * cells, shape.inputs});
    blas_.Multiply(gate_grads, {own(PreviousHidden(args), 1)}, Blas::Result::kAdd,
                   {grad + shape.recurrent_offset(), 4 * cells, cells});
    QueueAddColumnSums(stream_, Readable(own(sums, kCellParameters)), grad + shape.bias_offset());
  }
}

}  // namespace hearken::cuda
