#pragma once
#include "io/input.h"
#include "matrix/matrix.h"

namespace hearken {

// Reads NumPy's .npy format: a matrix of float16, float32 or float64, in either byte order and in
// C or Fortran order. A third axis of length 1, as a batch of one has, is dropped.
Matrix ReadNpy(Input& input);

}  // namespace hearken
