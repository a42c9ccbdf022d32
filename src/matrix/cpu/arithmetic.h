#pragma once
#include "base/simd-target.h"

namespace hearken::cpu {

// How a matrix product multiplies. Its operands and results are floats in each case.
enum class Arithmetic {
  kPlain,
  // Rows and columns are scaled to one length and rounded to 16-bit integers.
  kInt16,
};

// For the current SIMD target. Only the vector targets of x86 have kInt16.
inline bool IsAvailable(Arithmetic arithmetic) {
  return arithmetic == Arithmetic::kPlain || CurrentSimdTarget() <= SimdTarget::kAvx2;
}

}  // namespace hearken::cpu
