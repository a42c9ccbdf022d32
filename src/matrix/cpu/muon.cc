#include "matrix/cpu/muon.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace hearken::cpu {
namespace {

// Calls visit(row, first column, count, offset among the parameters) for the rows of W and of U.
template <typename Visit>
void ForEachRun(const LstmShape& shape, int gate, const Visit& visit) {
  const size_t direction = gate / 4 * shape.direction_size();
  for (int row = 0; row < shape.cells; ++row) {
    const size_t cell = gate % 4 * shape.cells + row;
    visit(row, 0, shape.inputs, direction + cell * shape.inputs);
    visit(row, shape.inputs, shape.cells,
          direction + shape.recurrent_offset() + cell * shape.cells);
  }
}

void GatherDirection(const MuonArgs& args, int gate, MatrixView x) {
  const MuonSettings settings = args.settings;
  std::vector<float> squares(x.cols());
  ForEachRun(args.shape, gate, [&](int row, int col, int count, size_t offset) {
    float* __restrict gradient = args.gradient.data() + offset;
    float* __restrict velocity = args.velocity.data() + offset;
    float* __restrict out = &x(row, col);
    float* __restrict sums = &squares[col];
    for (int i = 0; i < count; ++i) {
      const float scaled = settings.gradient_scale * std::exchange(gradient[i], 0.0F);
      velocity[i] = settings.momentum * velocity[i] + scaled;
      out[i] = scaled + settings.momentum * velocity[i];
      sums[i] += out[i] * out[i];
    }
  });
  const float scale =
      1 / std::sqrt(std::accumulate(squares.begin(), squares.end(), MuonSettings::kLeastSquares));
  for (int row = 0; row < x.rows(); ++row) {
    for (float& value : x.Row(row)) value *= scale;
  }
}

void UpdateGate(const MuonArgs& args, int gate, const Gemm& gemm, Scratch& scratch) {
  const int cells = args.shape.cells;
  const MuonArgs::Buffers all = args.SplitWorkspace();
  const auto own = [&](DeviceView view) { return OnHost(view).Rows(gate * cells, cells); };
  MatrixView x = own(all.x);
  MatrixView next_x = own(all.next_x);
  const MatrixView gram = own(all.gram);
  const MatrixView factor = own(all.factor);
  float* const panels =
      scratch.Get(std::max(gemm.PanelsSize(x.cols(), cells), gemm.PanelsSize(cells, x.cols())));
  const auto multiply = [&](ConstMatrixView left, Panels right, MatrixView target) {
    const Product product{left, right, {}, target};
    gemm.Run({&product, 1}, {});
  };

  GatherDirection(args, gate, x);
  for (int step = 0; step < MuonSettings::kSteps; ++step) {
    multiply(x, gemm.PackTransposeOf(x, panels), gram);
    multiply(gram, gemm.Pack(gram, panels), factor);
    for (int row = 0; row < cells; ++row) {
      for (int col = 0; col < cells; ++col)
        factor(row, col) =
            MuonSettings::kQuintic * factor(row, col) + MuonSettings::kCubic * gram(row, col);
      factor(row, row) += MuonSettings::kLinear;
    }
    multiply(factor, gemm.Pack(x, panels), next_x);
    std::swap(x, next_x);
  }

  const MuonSettings settings = args.settings;
  ForEachRun(args.shape, gate, [&](int row, int col, int count, size_t offset) {
    float* __restrict weights = args.weights.data() + offset;
    const float* __restrict step = &x(row, col);
    for (int i = 0; i < count; ++i)
      weights[i] = settings.shrink * weights[i] - settings.rate * step[i];
  });
}

}  // namespace

void MuonRunner::Run(const MuonArgs& args) {
  const int gates = 4 * args.shape.directions;
  const int lanes = std::min(gates, workers_.size());
  while (std::ssize(lanes_) < lanes) lanes_.push_back(std::make_unique<Lane>(precision_, mode_));
  workers_.ForEach(lanes, [&](int lane, Scratch& scratch) {
    for (int gate = lane; gate < gates; gate += lanes)
      UpdateGate(args, gate, *lanes_[lane]->engines.layers, scratch);
  });
}

}  // namespace hearken::cpu
