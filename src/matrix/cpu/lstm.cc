#include "matrix/cpu/lstm.h"

#include <algorithm>
#include <vector>

namespace hearken::cpu {
namespace {

// One direction's walk through time for a group of neighbouring utterances.
class TimeLoop {
 public:
  static size_t ScratchSize(const Gemm& gemm, const LstmShape& shape, int utterances) {
    return (size_t{2} * utterances + 2) * Stride(shape) +
           std::max<size_t>(gemm.StepRowsSize(utterances, 4 * shape.cells), 4 * Stride(shape));
  }

  TimeLoop(const GateKernel& gates, const LstmLayout& layout, const LstmArgs& args, int direction,
           Range group, Scratch& scratch)
      : gemm_(layout.step_gemm()),
        gates_(gates),
        args_(args),
        layout_(layout),
        weights_(layout_.WeightsOf(args.packed.data(), direction)),
        reserve_(OnHost(args.reserve)),
        direction_(direction),
        group_(group),
        steps_(args.batch.length(group.begin)),
        cells_(args.shape.cells),
        stride_(Stride(args.shape)),
        state_(scratch.Get(ScratchSize(gemm_, args.shape, group.size()))),
        recurrent_grad_(state_ + group.size() * stride_),
        zeros_(recurrent_grad_ + group.size() * stride_),
        discarded_(zeros_ + stride_),
        packed_rows_(discarded_ + stride_) {
    std::fill(state_, packed_rows_, 0.0F);
  }

  // The reserve holds the input's part of each gate's sum.
  void Forward(MatrixView output) {
    const Gemm::StepRows hidden{packed_rows_, group_.size(), cells_};
    const MatrixView carried = OnHost(args_.state);
    const int resumed = carried.empty() ? 0 : group_.size();
    for (int i = 0; i < resumed; ++i) {
      std::copy_n(&carried(group_.begin + i, 0), cells_, state_ + i * stride_);
      gemm_.PackStepRow(&carried(group_.begin + i, cells_), i, hidden);
    }
    for (int n = 0; n < steps_; ++n) {
      const Range rows = RowsAt(n);
      const Range later = RowsAt(n + 1);
      const int fed = n == 0 ? resumed : std::min(rows.size(), RowsAt(n - 1).size());
      gemm_.MultiplyStep(hidden, weights_.recurrent, true, n % 2 == 0,
                         {Gates(rows.begin), fed, layout_.gates(), reserve_.stride()});
      for (int i = 0; i < rows.size(); ++i) {
        gates_.forward(Row(rows, i, later, &output(rows.begin + i, direction_ * cells_)));
      }
      for (int i = 0; i < std::min(rows.size(), later.size()); ++i) {
        gemm_.PackStepRow(&output(rows.begin + i, direction_ * cells_), i, hidden);
      }
    }
    for (int i = 0; i < resumed; ++i)
      std::copy_n(state_ + i * stride_, cells_, &carried(group_.begin + i, 0));
  }

  void ForwardBatch1(const Batch1LstmKernel& kernel, MatrixView output) {
    float* const carried = packed_rows_;
    std::fill_n(carried, 4 * stride_, 0.0F);
    const float* previous = zeros_;
    for (int n = 0; n < steps_; ++n) {
      const Range rows = RowsAt(n);
      const GateRow row = Row(rows, 0, RowsAt(n + 1), &output(rows.begin, direction_ * cells_));
      kernel.step(row, weights_.batch1, previous, carried, n % 2 == 0);
      previous = row.hidden;
    }
  }

  // Leaves the gradient of each gate's sum in the reserve, and beside it in `previous_hidden` the
  // output that fed that sum. Adds to the bias and peephole gradients.
  void Backward(ConstMatrixView output_grad, MatrixView previous_hidden, float* vector_grads) {
    const Gemm::StepRows gate_grads{packed_rows_, group_.size(), layout_.gates()};
    const int column = direction_ * cells_;
    for (int n = steps_ - 1; n >= 0; --n) {
      const Range rows = RowsAt(n);
      const Range earlier = RowsAt(n - 1);
      const Range later = RowsAt(n + 1);
      const int fed = std::min(rows.size(), later.size());
      gemm_.MultiplyStep(gate_grads, weights_.recurrent_transpose, false, n % 2 == 0,
                         {recurrent_grad_, fed, cells_, stride_});
      for (int i = 0; i < rows.size(); ++i) {
        const bool starts = i >= earlier.size();
        gates_.backward(
            Row(rows, i, earlier, i < fed ? &previous_hidden(later.begin + i, column) : discarded_),
            {&output_grad(rows.begin + i, column), recurrent_grad_ + i * stride_,
             starts ? zeros_ : SavedCells(earlier.begin + i), vector_grads});
        if (starts) {
          std::fill_n(&previous_hidden(rows.begin + i, column), cells_, 0.0F);
        } else {
          gemm_.PackStepRow(Gates(rows.begin + i), i, gate_grads);
        }
      }
    }
  }

 private:
  static int Stride(const LstmShape& shape) {
    return RoundUp(shape.cells, 2 * kLineFloats) + kLineFloats;
  }

  // The group's rows at the n-th step in this direction's order.
  Range RowsAt(int n) const {
    if (n < 0 || n >= steps_) return {0, 0};
    const int step = direction_ == 0 ? n : steps_ - 1 - n;
    return {args_.batch.row(group_.begin, step),
            args_.batch.row(std::min(group_.end, args_.batch.active(step)), step)};
  }

  float* Gates(int row) const { return &reserve_(row, layout_.gates_column(direction_)); }
  float* SavedCells(int row) const { return &reserve_(row, layout_.cells_column(direction_)); }

  GateRow Row(Range rows, int i, Range next, float* hidden) const {
    const int row = rows.begin + i;
    const ptrdiff_t ahead = i < next.size() ? next.begin - rows.begin : 0;
    const bool masked = args_.dropout != CellDropout::kNone;
    return {.cells = cells_,
            .gates = Gates(row),
            .saved_cells = args_.pass == Pass::kTraining ? SavedCells(row) : nullptr,
            .peepholes = weights_.peepholes,
            .dropout = args_.dropout,
            .mask = masked ? &OnHost(args_.mask)(row, direction_ * cells_) : nullptr,
            .state = state_ + i * stride_,
            .hidden = hidden,
            .reserve_ahead = ahead * reserve_.stride(),
            .output_ahead = ahead * args_.shape.outputs()};
  }

  const Gemm& gemm_;
  const GateKernel& gates_;
  const LstmArgs& args_;
  const LstmLayout& layout_;
  LstmLayout::Weights weights_;
  MatrixView reserve_;
  int direction_;
  Range group_;
  int steps_;
  int cells_;
  ptrdiff_t stride_;
  // A row of stride_ for each utterance. They are zero until its first step.
  float* state_;
  float* recurrent_grad_;
  // One row each.
  float* zeros_;
  float* discarded_;
  float* packed_rows_;
};

}  // namespace

int LstmRunner::Groups(const LstmArgs& args) const {
  // A group of fewer utterances would be bound by memory bandwidth.
  constexpr int kFewestInGroup = 4;
  return std::max(
      std::min(workers_.size() / args.shape.directions, args.batch.size() / kFewestInGroup), 1);
}

size_t LstmRunner::ScratchSize(const LstmShape& shape, Pass pass, const BatchLayout& batch) const {
  const LstmLayout layout = Layout(shape, pass);
  const size_t loop = TimeLoop::ScratchSize(layout.step_gemm(), shape, batch.size());
  if (pass == Pass::kInference)
    return workers_.size() * std::max(loop, layout.layer_gemm().ScratchSize({}));
  const int targets[] = {shape.inputs, shape.cells};
  const size_t vector_grads = size_t{14} * RoundUp(shape.cells, kLineFloats);
  return static_cast<size_t>(batch.rows()) * shape.outputs() +
         workers_.size() *
             (std::max(loop, layout.layer_gemm().ScratchSize(targets)) + vector_grads);
}

void LstmRunner::ReleaseScratch() {
  previous_hidden_.Release();
  vector_grads_.Release();
}

void LstmRunner::Forward(const LstmArgs& args, MatrixView output) {
  const LstmLayout layout = Layout(args.shape, args.pass);
  const int rows = args.batch.rows();
  // OpenBLAS would round differently.
  const int at_once = args.state.empty() ? rows : kFewestRowsForBlas - 48;
  for (int first = 0; first < rows; first += std::min(at_once, rows - first)) {
    const int count = std::min(at_once, rows - first);
    const MatrixView reserve = OnHost(args.reserve).Rows(first, count);
    std::vector<Product> products;
    for (int direction = 0; direction < args.shape.directions; ++direction) {
      const LstmLayout::Weights weights = layout.WeightsOf(args.packed.data(), direction);
      products.push_back({OnHost(args.input).Rows(first, count), weights.input, weights.bias,
                          reserve.Cols(layout.gates_column(direction), layout.gates())});
    }
    layout.layer_gemm().Run(products, {});
  }
  const int groups = Groups(args);
  workers_.ForEach(args.shape.directions * groups, [&](int task, Scratch& scratch) {
    TimeLoop loop(gates_, layout, args, task / groups,
                  Part(args.batch.size(), groups, task % groups), scratch);
    if (args.pass == Pass::kInference && args.batch.size() == 1 && args.state.empty()) {
      loop.ForwardBatch1(batch1_, output);
    } else {
      loop.Forward(output);
    }
  });
}

void LstmRunner::Backward(const LstmArgs& args, const LstmGradientArgs& gradients) {
  const LstmShape& shape = args.shape;
  const LstmLayout layout = Layout(shape, args.pass);
  const MatrixView previous_hidden(previous_hidden_.Get(gradients.output_grad.size()),
                                   args.batch.rows(), shape.outputs());
  const int groups = Groups(args);
  const int tasks = shape.directions * groups;
  const size_t task_sums = size_t{7} * RoundUp(shape.cells, kLineFloats);
  float* const vector_grads = vector_grads_.Zeros(tasks * task_sums);
  workers_.ForEach(tasks, [&](int task, Scratch& scratch) {
    TimeLoop(gates_, layout, args, task / groups, Part(args.batch.size(), groups, task % groups),
             scratch)
        .Backward(OnHost(gradients.output_grad), previous_hidden, vector_grads + task * task_sums);
  });

  // The four biases and three peepholes follow each other among the parameters too.
  const int lanes = gates_.lanes;
  for (int task = 0; task < tasks; ++task) {
    const float* sums = vector_grads + task * task_sums;
    float* target = gradients.parameter_grad.data() + task / groups * shape.direction_size() +
                    shape.bias_offset();
    for (int cell = 0; cell < shape.cells; cell += lanes) {
      for (int n = 0; n < 7; ++n, sums += lanes) {
        for (int lane = 0; lane < std::min(lanes, shape.cells - cell); ++lane) {
          target[n * shape.cells + cell + lane] += sums[lane];
        }
      }
    }
  }
  RunBackwardProducts(args, gradients, previous_hidden);
}

void LstmRunner::RunBackwardProducts(const LstmArgs& args, const LstmGradientArgs& gradients,
                                     ConstMatrixView previous_hidden) const {
  const LstmShape& shape = args.shape;
  const LstmLayout layout = Layout(shape, args.pass);
  const MatrixView input_grad = OnHost(gradients.input_grad);
  std::vector<Product> by_input;
  std::vector<TransposedProduct> by_weights;
  for (int direction = 0; direction < shape.directions; ++direction) {
    const ConstMatrixView gate_grad =
        OnHost(args.reserve).Cols(layout.gates_column(direction), layout.gates());
    float* const grad = gradients.parameter_grad.data() + direction * shape.direction_size();
    by_weights.push_back({gate_grad,
                          {{OnHost(args.input), {grad, layout.gates(), shape.inputs}},
                           {previous_hidden.Cols(direction * shape.cells, shape.cells),
                            {grad + shape.recurrent_offset(), layout.gates(), shape.cells}}}});
    if (input_grad.empty()) continue;
    by_input.push_back({gate_grad, layout.WeightsOf(args.packed.data(), direction).input_transpose,
                        direction > 0 ? input_grad : MatrixView(), input_grad});
  }
  layout.layer_gemm().Run(by_input, by_weights);
}

}  // namespace hearken::cpu
