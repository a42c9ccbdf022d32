#include "matrix/tensor.h"

namespace hearken {

Matrix WeightMatrix::ToFloats() const {
  if (!is_quantized()) return Matrix(values.As<float>());
  const BasicView<const int8_t> integers = values.As<int8_t>();
  Matrix weights(values.rows, values.cols);
  for (int row = 0; row < values.rows; ++row) {
    for (int col = 0; col < values.cols; ++col) {
      weights(row, col) = col_scales[col] * integers(row, col) * row_scales[row];
    }
  }
  return weights;
}

}  // namespace hearken
