#pragma once
#include "matrix/cpu/products.h"

namespace hearken::cpu {

// Where things lie in an LSTM's packed parameters and in its reserve.
//
// Cells are padded to whole vectors, and gates are ordered block by block (see GateBlock), so
// that one panel of the recurrent weights yields all four gates of its cells. Padding has zero
// weights, and so stays zero in the state and in every gradient.
class LstmPacking {
 public:
  LstmPacking(const TileKernel& kernel, const LstmShape& shape, Pass pass);

  int padded_cells() const { return padded_cells_; }
  int gates() const { return 4 * padded_cells_; }  // Of one direction.
  int all_gates() const { return shape_.directions * gates(); }

  // The row of W and U that feeds a direction's gate column; -1 for padding.
  int SourceRow(int column) const;

  // A row of the reserve has each direction's gates, then in training each direction's cells.
  int reserve_width() const;
  int gates_column(int direction) const { return direction * gates(); }
  int cells_column(int direction) const { return all_gates() + direction * padded_cells_; }

  size_t size() const { return size_; }
  void Pack(Workers& workers, const float* parameters, float* packed) const;

  const float* Bias(const float* packed) const { return packed; }
  const float* Peepholes(const float* packed, int direction) const {
    return packed + PeepholesAt(direction);
  }
  // [inputs, all gates] and [cells, gates].
  Panels InputWeights(const float* packed) const {
    return {packed + input_, shape_.inputs, all_gates()};
  }
  Panels RecurrentWeights(const float* packed, int direction) const {
    return {packed + RecurrentAt(direction), shape_.cells, gates()};
  }
  // Their transposes, which only training has.
  Panels InputTranspose(const float* packed) const {
    return {packed + input_transpose_, all_gates(), shape_.inputs};
  }
  Panels RecurrentTranspose(const float* packed, int direction) const {
    return {packed + RecurrentTransposeAt(direction), gates(), shape_.cells};
  }

 private:
  size_t PeepholesAt(int direction) const { return all_gates() + 3 * direction * padded_cells_; }
  size_t RecurrentAt(int direction) const {
    return recurrent_ + direction * PanelsSize(kernel_, shape_.cells, gates());
  }
  size_t RecurrentTransposeAt(int direction) const {
    return recurrent_transpose_ + direction * PanelsSize(kernel_, gates(), shape_.cells);
  }
  void PackBlock(const float* parameters, int direction, int block, const float* zeros,
                 float* packed) const;

  TileKernel kernel_;
  LstmShape shape_;
  Pass pass_;
  int padded_cells_;
  size_t input_;
  size_t recurrent_;
  size_t input_transpose_;
  size_t recurrent_transpose_;
  size_t size_;
};

}  // namespace hearken::cpu
