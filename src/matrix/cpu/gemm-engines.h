#pragma once
#include <string>
#include <string_view>

#include "matrix/cpu/blas-gemm.h"
#include "matrix/cpu/tiled-gemm.h"

namespace hearken::cpu {

// The values of the HEARKEN_GEMM environment variable.
enum class GemmMode { kAuto, kBlas, kBuiltin };
constexpr std::string_view EnumNames(GemmMode) { return "auto blas builtin"; }

GemmMode GemmModeOfEnvironment();

// Says which engine does a product. Ours does all in int16. In fp32 it keeps only what it does at
// least 5% faster than OpenBLAS; docs/performance.md has the measurements.
class GemmEngines {
 public:
  // `precision` is kFp32 or kInt16. Keeps the current SIMD target.
  GemmEngines(Precision precision, Workers& workers, GemmMode mode = GemmModeOfEnvironment());

  // For the products of a layer over all its frames, and of its gradients.
  const Gemm& ForLayer(int inputs, int outputs) const;
  // For the few rows of a recurrent step.
  const Gemm& ForStep() const;

  // For `hearken doctor`.
  std::string Describe() const;

 private:
  TiledGemm tiled_;
  BlasGemm blas_;
  bool layers_in_blas_;
  bool steps_in_blas_;
};

}  // namespace hearken::cpu
