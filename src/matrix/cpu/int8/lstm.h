#pragma once
#include <span>

#include "matrix/cpu/int8/packed-matrix.h"
#include "matrix/cpu/workers.h"

namespace hearken::int8 {

// Backend::Lstm for inference with 8-bit weights, in the manner of linear.h. It needs no reserve.
size_t PackedLstmSize(const LstmShape& shape);
void PackLstm(const LstmShape& shape, std::span<const LstmWeights> directions, float* packed);
// Of `scratch` and the workers' own together.
size_t LstmScratchSize(const LstmShape& shape, const BatchLayout& batch, int workers);
void Lstm(const Kernels& kernels, cpu::Workers& workers, cpu::Scratch& scratch,
          const LstmArgs& args, MatrixView output);

}  // namespace hearken::int8
