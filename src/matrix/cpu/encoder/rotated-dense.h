#pragma once
#include "matrix/cpu/encoder/frame-kernel.h"
#include "matrix/cpu/int8/packed-matrix.h"
#include "matrix/cpu/workers.h"

namespace hearken::cpu {

// EncoderOps::Dense in 8 bits. A Transformer's frames have a few values far above the rest, which
// would take up the whole range. So frames and weights are both rotated by a Hadamard matrix with
// random signs, which leaves their products alone and spreads those values out (Ashkboos and
// others, "QuaRot", 2024).
//
// Model directories store the packed form: the inputs' scales with their signs, the biases, and an
// int8::PackedMatrix. Any change to it, or to the rotation, needs a new format version.
size_t RotatedDenseSize(const LinearShape& shape);
void PackRotatedDense(ConstMatrixView affine, float* packed);
// The affine map that the packed form stands for.
Matrix UnpackRotatedDense(const LinearShape& shape, const float* packed);
void RotatedDense(const FrameKernel& frames, const int8::Kernels& kernels, Workers& workers,
                  const DenseArgs& args);

}  // namespace hearken::cpu
