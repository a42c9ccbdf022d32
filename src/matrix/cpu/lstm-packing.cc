#include "matrix/cpu/lstm-packing.h"

#include <algorithm>

namespace hearken::cpu {
namespace {

// Writes rows[0..width) as the columns of one panel, four by four, which compiles to shuffles.
void TransposeIntoPanel(const float* const* rows, int depth, int width, float* __restrict panel) {
  using Quad = float __attribute__((vector_size(16), aligned(4), may_alias));
  for (int col = 0; col < width; col += 4) {
    int k = 0;
    for (; k + 4 <= depth; k += 4) {
      const auto load = [&](int n) { return *reinterpret_cast<const Quad*>(rows[col + n] + k); };
      const auto store = [&](int n, Quad value) {
        *reinterpret_cast<Quad*>(panel + (k + n) * width + col) = value;
      };
      const Quad low01 = __builtin_shufflevector(load(0), load(1), 0, 4, 1, 5);
      const Quad high01 = __builtin_shufflevector(load(0), load(1), 2, 6, 3, 7);
      const Quad low23 = __builtin_shufflevector(load(2), load(3), 0, 4, 1, 5);
      const Quad high23 = __builtin_shufflevector(load(2), load(3), 2, 6, 3, 7);
      store(0, __builtin_shufflevector(low01, low23, 0, 1, 4, 5));
      store(1, __builtin_shufflevector(low01, low23, 2, 3, 6, 7));
      store(2, __builtin_shufflevector(high01, high23, 0, 1, 4, 5));
      store(3, __builtin_shufflevector(high01, high23, 2, 3, 6, 7));
    }
    for (; k < depth; ++k) {
      for (int n = col; n < col + 4; ++n) panel[k * width + n] = rows[n][k];
    }
  }
}

}  // namespace

LstmPacking::LstmPacking(const TileKernel& kernel, const LstmShape& shape, Pass pass)
    : kernel_(kernel),
      shape_(shape),
      pass_(pass),
      padded_cells_(RoundUp(shape.cells, kernel.lanes)) {
  input_ = PeepholesAt(shape.directions);
  recurrent_ = input_ + PanelsSize(kernel, shape.inputs, all_gates());
  input_transpose_ = RecurrentAt(shape.directions);
  recurrent_transpose_ = input_transpose_ + PanelsSize(kernel, all_gates(), shape.inputs);
  size_ = pass == Pass::kTraining ? RecurrentTransposeAt(shape.directions) : input_transpose_;
}

int LstmPacking::SourceRow(int column) const {
  const int lanes = kernel_.lanes;
  const int cell = column / (4 * lanes) * lanes + column % lanes;
  return cell < shape_.cells ? column / lanes % 4 * shape_.cells + cell : -1;
}

int LstmPacking::reserve_width() const {
  // An odd number of cache lines spreads a column over all the cache's sets. The spare values
  // also let a strip run past the last gate.
  const int used = pass_ == Pass::kTraining ? cells_column(shape_.directions) : all_gates();
  return (DivideUp(used + kTileRows, kLineFloats) | 1) * kLineFloats;
}

void LstmPacking::Pack(Workers& workers, const float* parameters, float* packed) const {
  const int blocks = padded_cells_ / kernel_.lanes;
  workers.ForEach(shape_.directions * blocks, [&](int task, Scratch& scratch) {
    const int direction = task / blocks;
    PackBlock(parameters + direction * shape_.direction_size(), direction, task % blocks,
              scratch.Zeros(std::max(shape_.inputs, shape_.cells)), packed);
  });
}

void LstmPacking::PackBlock(const float* parameters, int direction, int block, const float* zeros,
                            float* packed) const {
  const int lanes = kernel_.lanes;
  const int width = kernel_.panel_width;
  const int first = block * 4 * lanes;
  const auto pack_weights = [&](const float* weights, int depth, int column, size_t panels_at,
                                size_t transpose_at, int transpose_depth) {
    const float* rows[kMostPanelWidth];
    for (int n = 0; n < 4 * lanes; ++n) {
      const int row = SourceRow(first + n);
      rows[n] = row < 0 ? zeros : weights + static_cast<size_t>(row) * depth;
      if (pass_ != Pass::kTraining) continue;
      kernel_.pack_panels(rows[n], depth, 1, depth,
                          packed + transpose_at + static_cast<size_t>(column + n) * width,
                          static_cast<size_t>(transpose_depth) * width);
    }
    for (int n = 0; n < 4 * lanes; n += width) {
      TransposeIntoPanel(rows + n, depth, width,
                         packed + panels_at + static_cast<size_t>(column + n) * depth);
    }
  };
  pack_weights(parameters, shape_.inputs, gates_column(direction) + first, input_, input_transpose_,
               all_gates());
  pack_weights(parameters + shape_.recurrent_offset(), shape_.cells, first, RecurrentAt(direction),
               RecurrentTransposeAt(direction), gates());

  float* bias = packed + gates_column(direction) + first;
  float* peepholes = packed + PeepholesAt(direction) + block * 3 * lanes;
  for (int n = 0; n < 4 * lanes; ++n) {
    const int row = SourceRow(first + n);
    bias[n] = row < 0 ? 0 : parameters[shape_.bias_offset() + row];
    // The three peephole vectors are laid out like the first three quarters of the bias.
    if (n < 3 * lanes) peepholes[n] = row < 0 ? 0 : parameters[shape_.peephole_offset() + row];
  }
}

}  // namespace hearken::cpu
