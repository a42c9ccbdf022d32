#include "matrix/cpu/lstm-layout.h"

#include <algorithm>

namespace hearken::cpu {

LstmLayout::LstmLayout(const GemmEngines& engines, const Batch1LstmKernel& batch1,
                       const LstmShape& shape, Pass pass)
    : layer_gemm_(*engines.layers),
      step_gemm_(*engines.steps),
      batch1_kernel_(batch1),
      shape_(shape),
      pass_(pass),
      direction_width_(RoundUp(gates(), kLineFloats) +
                       (pass == Pass::kTraining ? RoundUp(shape.cells, kLineFloats) : 0)),
      input_(RoundUp(7 * shape.cells, kLineFloats)),
      recurrent_(input_ + layer_gemm_.PanelsSize(shape.inputs, gates())),
      input_transpose_(recurrent_ + step_gemm_.PanelsSize(shape.cells, gates())),
      recurrent_transpose_(input_transpose_ + layer_gemm_.PanelsSize(gates(), shape.inputs)),
      batch1_(input_transpose_),
      direction_size_(pass == Pass::kTraining
                          ? recurrent_transpose_ + step_gemm_.PanelsSize(gates(), shape.cells)
                          : batch1_ + Batch1WeightsSize(shape.cells, batch1.lanes)) {}

int LstmLayout::reserve_width() const {
  // An odd number of cache lines spreads a column over all the cache's sets.
  return (gates_column(shape_.directions) / kLineFloats | 1) * kLineFloats;
}

void LstmLayout::Pack(const float* parameters, float* packed) const {
  for (int direction = 0; direction < shape_.directions; ++direction) {
    const ConstMatrixView input(parameters, gates(), shape_.inputs);
    const ConstMatrixView recurrent(parameters + shape_.recurrent_offset(), gates(), shape_.cells);
    std::copy_n(parameters + shape_.bias_offset(), 7 * shape_.cells, packed);
    layer_gemm_.PackTransposeOf(input, packed + input_);
    if (pass_ == Pass::kTraining) layer_gemm_.Pack(input, packed + input_transpose_);
    step_gemm_.PackTransposeOf(recurrent, packed + recurrent_);
    if (pass_ == Pass::kTraining) {
      step_gemm_.Pack(recurrent, packed + recurrent_transpose_);
    } else {
      batch1_kernel_.pack(recurrent.data(), shape_.cells, packed + batch1_);
    }
    parameters += shape_.direction_size();
    packed += direction_size_;
  }
}

LstmLayout::Weights LstmLayout::WeightsOf(const float* packed, int direction) const {
  packed += direction * direction_size_;
  Weights weights{.bias = {packed, 1, gates()},
                  .peepholes = packed + gates(),
                  .input = {packed + input_, shape_.inputs, gates()},
                  .recurrent = {packed + recurrent_, shape_.cells, gates()},
                  .input_transpose = {},
                  .recurrent_transpose = {},
                  .batch1 = pass_ == Pass::kInference ? packed + batch1_ : nullptr};
  if (pass_ == Pass::kTraining) {
    weights.input_transpose = {packed + input_transpose_, gates(), shape_.inputs};
    weights.recurrent_transpose = {packed + recurrent_transpose_, gates(), shape_.cells};
  }
  return weights;
}

}  // namespace hearken::cpu
