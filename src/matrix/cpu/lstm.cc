#include "matrix/cpu/lstm.h"

#include <algorithm>
#include <vector>

#include "matrix/cpu/lstm-packing.h"

namespace hearken::cpu {
namespace {

// One direction's walk through time for a group of neighbouring utterances.
class TimeLoop {
 public:
  TimeLoop(const TileKernel& tiles, const GateKernel& gates, const LstmArgs& args, int direction,
           Range group, Scratch& scratch)
      : tiles_(tiles),
        gates_(gates),
        args_(args),
        packing_(tiles, args.shape, args.pass),
        reserve_(OnHost(args.reserve)),
        direction_(direction),
        group_(group),
        steps_(args.batch.length(group.begin)),
        cells_(args.shape.cells),
        stride_(RoundUp(packing_.padded_cells(), 2 * kLineFloats) + kLineFloats) {
    const size_t size = static_cast<size_t>(group.size()) * stride_;
    state_ = scratch.Zeros(4 * size);
    hidden_ = state_ + size;
    other_ = hidden_ + size;
    mask_ = other_ + size;
  }

  // The reserve holds the input's part of each gate's sum.
  void Forward(MatrixView output) {
    const Panels weights = packing_.RecurrentWeights(args_.packed.data(), direction_);
    const int blocks = packing_.padded_cells() / tiles_.lanes;
    const int block_panels = 4 * tiles_.lanes / tiles_.panel_width;
    for (int n = 0; n < steps_; ++n) {
      const Range rows = RowsAt(n);
      LoadMask(rows);
      std::swap(hidden_, other_);
      const ConstMatrixView previous(other_, rows.size(), cells_, stride_);
      float* sums = Gates(rows);
      for (int i = 0; i < blocks; ++i) {
        const int block = InSweepOrder(n, i, blocks);
        const int next = InSweepOrder(n, std::min(i + 1, blocks - 1), blocks);
        for (int part = 0; n > 0 && part < block_panels; ++part) {
          const int panel = block * block_panels + part;
          AddPanelProduct(tiles_, previous, weights, panel, next * block_panels + part,
                          sums + panel * tiles_.panel_width, reserve_.stride());
        }
        gates_.forward(Block(rows, block));
      }
      CopyOut(hidden_, output, rows);
    }
  }

  // Leaves the gradient of each gate's sum in the reserve, and beside it in `previous_hidden` the
  // output that fed that sum. Adds to the bias and peephole gradients, block by block.
  void Backward(ConstMatrixView output_grad, MatrixView previous_hidden, float* vector_grads) {
    const Panels weights = packing_.RecurrentTranspose(args_.packed.data(), direction_);
    const int blocks = packing_.padded_cells() / tiles_.lanes;
    const int panels = DivideUp(cells_, tiles_.panel_width);
    const int panel_blocks = tiles_.panel_width / tiles_.lanes;
    float* const hidden_grad = other_;
    for (int n = steps_ - 1; n >= 0; --n) {
      const Range rows = RowsAt(n);
      const Range earlier = RowsAt(n - 1);
      const Range later = RowsAt(n + 1);
      LoadMask(rows);
      CopyIn(output_grad, rows, hidden_grad);
      const ConstMatrixView later_grad(Gates(later), std::min(rows.size(), later.size()),
                                       packing_.gates(), reserve_.stride());
      for (int i = 0; i < panels; ++i) {
        const int panel = InSweepOrder(n, i, panels);
        AddPanelProduct(tiles_, later_grad, weights, panel,
                        InSweepOrder(n, std::min(i + 1, panels - 1), panels),
                        hidden_grad + panel * tiles_.panel_width, stride_);
        const int end = std::min(blocks, (panel + 1) * panel_blocks);
        for (int block = panel * panel_blocks; block < end; ++block) {
          const int cell = block * tiles_.lanes;
          gates_.backward(Block(rows, block), {hidden_grad + cell, SavedCells(earlier) + cell,
                                               earlier.size(), vector_grads + 7 * cell});
        }
      }
      // Utterances that start at the later step were fed by a zero state.
      if (later.size() > rows.size()) {
        std::fill(hidden_ + rows.size() * stride_, hidden_ + later.size() * stride_, 0.0F);
      }
      CopyOut(hidden_, previous_hidden, later);
    }
    std::fill_n(hidden_, group_.size() * stride_, 0.0F);
    CopyOut(hidden_, previous_hidden, RowsAt(0));
  }

 private:
  // Weights that overflow the cache are swept back and forth, so that each step starts with the
  // ones that the last step left there.
  static int InSweepOrder(int n, int i, int count) { return n % 2 == 0 ? i : count - 1 - i; }

  // The group's rows at the n-th step in this direction's order.
  Range RowsAt(int n) const {
    if (n < 0 || n >= steps_) return {0, 0};
    const int step = direction_ == 0 ? n : steps_ - 1 - n;
    return {args_.batch.row(group_.begin, step),
            args_.batch.row(std::min(group_.end, args_.batch.active(step)), step)};
  }

  float* Gates(Range rows) const {
    return &reserve_(rows.begin, packing_.gates_column(direction_));
  }
  float* SavedCells(Range rows) const {
    return &reserve_(rows.begin, packing_.cells_column(direction_));
  }

  GateBlock Block(Range rows, int block) const {
    const int cell = block * tiles_.lanes;
    return {.rows = rows.size(),
            .gates = Gates(rows) + 4 * cell,
            .saved_cells = args_.pass == Pass::kTraining ? SavedCells(rows) + cell : nullptr,
            .reserve_stride = reserve_.stride(),
            .peepholes = packing_.Peepholes(args_.packed.data(), direction_) + 3 * cell,
            .dropout = args_.dropout,
            .state_stride = stride_,
            .mask = mask_ + cell,
            .cells = state_ + cell,
            .hidden = hidden_ + cell};
  }

  // Between this direction's half of some rows and a padded state array.
  void CopyIn(ConstMatrixView source, Range rows, float* state) const {
    for (int row = rows.begin; row < rows.end; ++row, state += stride_) {
      std::copy_n(&source(row, direction_ * cells_), cells_, state);
    }
  }
  void CopyOut(const float* state, MatrixView target, Range rows) const {
    for (int row = rows.begin; row < rows.end; ++row, state += stride_) {
      std::copy_n(state, cells_, &target(row, direction_ * cells_));
    }
  }
  void LoadMask(Range rows) {
    if (args_.dropout != CellDropout::kNone) CopyIn(OnHost(args_.mask), rows, mask_);
  }

  const TileKernel& tiles_;
  const GateKernel& gates_;
  const LstmArgs& args_;
  LstmPacking packing_;
  MatrixView reserve_;
  int direction_;
  Range group_;
  int steps_;
  int cells_;
  ptrdiff_t stride_;
  // Each [group size, stride_].
  float* state_;   // Cells, or their gradient.
  float* hidden_;  // This step's output.
  float* other_;   // The previous step's output, or this step's output gradient.
  float* mask_;
};

void AddTo(float* __restrict target, const float* __restrict source, int count) {
  for (int i = 0; i < count; ++i) target[i] += source[i];
}

}  // namespace

int LstmRunner::Groups(const LstmArgs& args) const {
  // A group of fewer utterances would wait for the weights rather than for the arithmetic.
  constexpr int kFewestInGroup = 4;
  return std::max(
      std::min(workers_.size() / args.shape.directions, args.batch.size() / kFewestInGroup), 1);
}

size_t LstmRunner::ScratchSize(const LstmShape& shape, Pass pass, const BatchLayout& batch) const {
  const size_t cells = RoundUp(shape.cells, 2 * kLineFloats) + kLineFloats;
  const size_t states = 4 * cells * batch.size();
  if (pass == Pass::kInference) return workers_.size() * states;
  const size_t previous_hidden = static_cast<size_t>(batch.rows()) * shape.outputs();
  const size_t gradients = shape.directions * 4 * cells * (shape.inputs + cells + kLineFloats);
  const size_t packing = TransposedScratchSize(tiles_, std::max(shape.inputs, shape.cells));
  return previous_hidden + gradients + workers_.size() * (std::max(states, packing) + 14 * cells);
}

void LstmRunner::ReleaseScratch() {
  for (Scratch* scratch : {&previous_hidden_, &vector_grads_, &weight_grads_}) scratch->Release();
}

void LstmRunner::Forward(const LstmArgs& args, MatrixView output) {
  const LstmPacking packing(tiles_, args.shape, args.pass);
  Multiply(tiles_, workers_, OnHost(args.input), packing.InputWeights(args.packed.data()),
           packing.Bias(args.packed.data()), OnHost(args.reserve).Cols(0, packing.all_gates()));
  const int groups = Groups(args);
  workers_.ForEach(args.shape.directions * groups, [&](int task, Scratch& scratch) {
    TimeLoop(tiles_, gates_, args, task / groups, Part(args.batch.size(), groups, task % groups),
             scratch)
        .Forward(output);
  });
}

void LstmRunner::Backward(const LstmArgs& args, const LstmGradientArgs& gradients) {
  const LstmShape& shape = args.shape;
  const LstmPacking packing(tiles_, shape, args.pass);
  const MatrixView previous_hidden(previous_hidden_.Get(gradients.output_grad.size()),
                                   args.batch.rows(), shape.outputs());
  const int groups = Groups(args);
  const int tasks = shape.directions * groups;
  const size_t task_sums = size_t{7} * packing.padded_cells();
  float* const vector_grads = vector_grads_.Zeros(tasks * task_sums);
  workers_.ForEach(tasks, [&](int task, Scratch& scratch) {
    TimeLoop(tiles_, gates_, args, task / groups, Part(args.batch.size(), groups, task % groups),
             scratch)
        .Backward(OnHost(gradients.output_grad), previous_hidden, vector_grads + task * task_sums);
  });

  // The four biases and three peepholes follow each other among the parameters too.
  for (int task = 0; task < tasks; ++task) {
    float* target = gradients.parameter_grad.data() + task / groups * shape.direction_size() +
                    shape.bias_offset();
    for (int cell = 0; cell < shape.cells; cell += tiles_.lanes) {
      for (int n = 0; n < 7; ++n) {
        AddTo(target + n * shape.cells + cell,
              vector_grads + task * task_sums + 7 * cell + n * tiles_.lanes,
              std::min(tiles_.lanes, shape.cells - cell));
      }
    }
  }
  AddWeightGradients(args, previous_hidden, gradients.parameter_grad.data());
  if (!gradients.input_grad.empty()) {
    Multiply(tiles_, workers_, OnHost(args.reserve).Cols(0, packing.all_gates()),
             packing.InputTranspose(args.packed.data()), nullptr, OnHost(gradients.input_grad));
  }
}

void LstmRunner::AddWeightGradients(const LstmArgs& args, ConstMatrixView previous_hidden,
                                    float* parameter_grad) {
  const LstmShape& shape = args.shape;
  const LstmPacking packing(tiles_, shape, args.pass);
  // For each direction, a row for each gate column: the gradient of W, then that of U.
  const int rows = RoundUp(packing.gates(), kTileRows);
  const int input_cols = RoundUp(shape.inputs, tiles_.lanes);
  const int cols = input_cols + packing.padded_cells();
  const MatrixView sums(weight_grads_.Get(static_cast<size_t>(shape.directions) * rows * cols),
                        shape.directions * rows, cols);
  std::vector<TransposedProduct> products;
  for (int direction = 0; direction < shape.directions; ++direction) {
    const ConstMatrixView gate_grad =
        OnHost(args.reserve).Cols(packing.gates_column(direction), packing.gates());
    const MatrixView part = sums.Rows(direction * rows, rows);
    products.push_back({gate_grad, OnHost(args.input), part.Cols(0, input_cols)});
    products.push_back({gate_grad, previous_hidden.Cols(direction * shape.cells, shape.cells),
                        part.Cols(input_cols, packing.padded_cells())});
  }
  MultiplyTransposed(tiles_, workers_, products);

  constexpr int kColumnsInTask = 128;
  workers_.ForRanges(packing.all_gates(), kColumnsInTask, [&](Range columns) {
    for (int column = columns.begin; column < columns.end; ++column) {
      const int direction = column / packing.gates();
      const ptrdiff_t row = packing.SourceRow(column % packing.gates());
      if (row < 0) continue;
      const float* source = &sums(direction * rows + column % packing.gates(), 0);
      float* target = parameter_grad + direction * shape.direction_size();
      AddTo(target + row * shape.inputs, source, shape.inputs);
      AddTo(target + shape.recurrent_offset() + row * shape.cells, source + input_cols,
            shape.cells);
    }
  });
}

}  // namespace hearken::cpu
