#include "matrix/matrix.h"

#include <bit>
#include <cstdint>

namespace hearken {

bool AllFinite(std::span<const float> values) {
  // Adding one to an all-ones exponent carries into the sign bit. No branch, so it vectorises.
  uint32_t carries = 0;
  for (const float value : values) {
    carries |= (std::bit_cast<uint32_t>(value) & 0x7F800000U) + 0x00800000U;
  }
  return carries >> 31 == 0;
}

bool AllFinite(ConstMatrixView matrix) {
  for (int row = 0; row < matrix.rows(); ++row) {
    if (!AllFinite(matrix.Row(row))) return false;
  }
  return true;
}

}  // namespace hearken
