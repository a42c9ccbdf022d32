#pragma once
#include "matrix/cpu/gemm.h"

namespace hearken::cpu {

// The weights are packed into `scratch` at each call, which costs as much as a few dozen rows.
void Affine(const Gemm& gemm, Scratch& scratch, const AffineArgs& args);
void AffineGradient(const Gemm& gemm, Workers& workers, Scratch& scratch,
                    const AffineGradientArgs& args);

}  // namespace hearken::cpu
