#pragma once
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "matrix/matrix.h"

namespace hearken {

enum class DType { kFloat32, kInt8 };

template <typename T>
requires std::is_same_v<T, float> || std::is_same_v<T, int8_t>
inline constexpr DType kDTypeOf = std::is_same_v<T, float> ? DType::kFloat32 : DType::kInt8;

// Read-only, row-major values in host memory, whose type is known at run time. Something else owns
// them. A vector is one row.
struct Tensor {
  const void* data = nullptr;
  DType type = DType::kFloat32;
  int rows = 0;
  int cols = 0;
  ptrdiff_t stride = 0;  // Values from one row to the next.

  template <typename T>
  static Tensor Of(BasicView<const T> view) {
    return {view.data(), kDTypeOf<T>, view.rows(), view.cols(), view.stride()};
  }

  template <typename T>
  BasicView<const T> As() const {
    HEARKEN_CHECK(type == kDTypeOf<T>);
    return {static_cast<const T*>(data), rows, cols, stride};
  }
};

// A layer's matrix as a model stores it: floats, or 8-bit values that stand for
// row_scales[r] * values(r, c) * col_scales[c].
struct WeightMatrix {
  Tensor values;
  std::span<const float> row_scales = {};
  std::span<const float> col_scales = {};

  bool is_quantized() const { return values.type == DType::kInt8; }
  Matrix ToFloats() const;
};

}  // namespace hearken
