#pragma once
#include "matrix/cpu/gemm.h"
#include "matrix/cpu/workers.h"

namespace hearken::cpu {

// The packed form is the bias, then the weights as `gemm` packs them.
size_t PackedLinearSize(const Gemm& gemm, const LinearShape& shape);
void PackLinear(const Gemm& gemm, const LinearShape& shape, const float* parameters, float* packed);
void Linear(const Gemm& gemm, const LinearArgs& args);

void LinearGradient(const Gemm& gemm, Workers& workers, Scratch& scratch,
                    const LinearGradientArgs& args);

}  // namespace hearken::cpu
