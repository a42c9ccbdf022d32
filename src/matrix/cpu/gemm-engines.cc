#include "matrix/cpu/gemm-engines.h"

#include <cstdlib>

#include "base/simd-target.h"
#include "matrix/cpu/openblas.h"

namespace hearken::cpu {

GemmMode GemmModeOfEnvironment() {
  const char* text = std::getenv("HEARKEN_GEMM");
  try {
    return text == nullptr || *text == 0 ? GemmMode::kAuto
                                         : ParseEnum<GemmMode>(text, "HEARKEN_GEMM");
  } catch (const UsageError& error) {
    throw Error("{}", error.what());
  }
}

GemmEngines::GemmEngines(Precision precision, Workers& workers, GemmMode mode)
    : tiled_(precision, workers), blas_(workers) {
  const SimdTarget target = CurrentSimdTarget();
  const bool forced = precision == Precision::kFp32 && mode == GemmMode::kBlas;
  const bool chosen = precision == Precision::kFp32 && mode == GemmMode::kAuto;
  layers_in_blas_ = forced || (chosen && target >= SimdTarget::kNeon);
  steps_in_blas_ = forced || (chosen && target == SimdTarget::kPortable);
}

const Gemm& GemmEngines::ForLayer(int, int) const {
  return layers_in_blas_ ? static_cast<const Gemm&>(blas_) : tiled_;
}

const Gemm& GemmEngines::ForStep() const {
  return steps_in_blas_ ? static_cast<const Gemm&>(blas_) : tiled_;
}

std::string GemmEngines::Describe() const { return DescribeOpenBlas(); }

}  // namespace hearken::cpu
