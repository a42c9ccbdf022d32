#pragma once
#include <memory>

#include "matrix/cpu/workers.h"
#include "matrix/encoder-ops.h"

namespace hearken::cpu {

// Keeps the current SIMD target. Attention multiplies in int16 unless `precision` is kFp32. Without
// `has_int16`, fp32 stands in for int16 throughout.
std::unique_ptr<EncoderOps> MakeEncoderOps(Precision precision, bool has_int16, Workers& workers);

}  // namespace hearken::cpu
