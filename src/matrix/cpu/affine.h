#pragma once
#include "matrix/cpu/workers.h"

// The affine layer, on OpenBLAS. Our workers cut the products up, always at the same places.
namespace hearken::cpu {

// Keeps OpenBLAS from running threads of its own inside ours.
void MakeBlasSerial();

void Affine(Workers& workers, const AffineArgs& args);
void AffineGradient(Workers& workers, const AffineGradientArgs& args);

}  // namespace hearken::cpu
