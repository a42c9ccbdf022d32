#pragma once
#include <string>

#include "base/late-library.h"
#include "matrix/matrix.h"

namespace hearken::cpu {

// OpenBLAS is loaded at its first use, and held to one thread: our own pool shares out the work.
inline constexpr LateLibrary kOpenBlas{"libopenblas.so.0", "multiplying large matrices"};

// Its version, and the CPU whose kernels it has chosen, as in "OpenBLAS 0.3.21 (Haswell kernels)".
std::string DescribeOpenBlas();
// That CPU's name alone.
std::string OpenBlasCore();

// c = a * b, or c += a * b; with `transpose_a`, a' takes the place of a.
void BlasMultiply(ConstMatrixView a, bool transpose_a, ConstMatrixView b, bool add, MatrixView c);

}  // namespace hearken::cpu
