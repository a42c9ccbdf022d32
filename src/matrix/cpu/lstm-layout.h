#pragma once
#include <cstddef>

#include "matrix/cpu/batch1-lstm-kernel.h"
#include "matrix/cpu/gemm-engines.h"

namespace hearken::cpu {

// Where things lie in an LSTM's packed parameters and in its reserve.
class LstmLayout {
 public:
  LstmLayout(const GemmEngines& engines, const Batch1LstmKernel& batch1, const LstmShape& shape,
             Pass pass);

  // For the products over all frames, and for those of one step.
  const Gemm& layer_gemm() const { return layer_gemm_; }
  const Gemm& step_gemm() const { return step_gemm_; }

  int gates() const { return 4 * shape_.cells; }  // Of one direction.

  // A row of the reserve has, for each direction, the gates and in training the cells.
  int reserve_width() const;
  int gates_column(int direction) const { return direction * direction_width_; }
  int cells_column(int direction) const {
    return gates_column(direction) + RoundUp(gates(), kLineFloats);
  }

  size_t packed_size() const { return shape_.directions * direction_size_; }
  void Pack(const float* parameters, float* packed) const;

  struct Weights {
    ConstMatrixView bias;
    const float* peepholes;
    Panels input;      // [inputs, gates]
    Panels recurrent;  // [cells, gates]
    // Their transposes, which only training has.
    Panels input_transpose;
    Panels recurrent_transpose;
    const float* batch1;  // The recurrent weights for Batch1LstmKernel, which only inference has.
  };
  Weights WeightsOf(const float* packed, int direction) const;

 private:
  const Gemm& layer_gemm_;
  const Gemm& step_gemm_;
  Batch1LstmKernel batch1_kernel_;
  LstmShape shape_;
  Pass pass_;
  int direction_width_;
  // Within a direction's packed parameters, which start with the bias and the peepholes.
  size_t input_;
  size_t recurrent_;
  size_t input_transpose_;
  size_t recurrent_transpose_;
  size_t batch1_;
  size_t direction_size_;
};

}  // namespace hearken::cpu
