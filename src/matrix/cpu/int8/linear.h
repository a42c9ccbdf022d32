#pragma once
#include "matrix/cpu/int8/packed-matrix.h"
#include "matrix/cpu/workers.h"

namespace hearken::int8 {

// Backend::Linear with 8-bit weights. Each frame of inputs has a scale of its own, so no result
// depends on the batch or on the number of threads. Sizes are in floats.
size_t PackedLinearSize(const LinearShape& shape);
void PackLinear(const LinearWeights& weights, float* packed);
void Linear(const Kernels& kernels, cpu::Workers& workers, const LinearArgs& args);

}  // namespace hearken::int8
