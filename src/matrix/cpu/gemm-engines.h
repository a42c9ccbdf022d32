#pragma once
#include <memory>
#include <string>
#include <string_view>

#include "matrix/cpu/gemm.h"
#include "matrix/cpu/workers.h"

namespace hearken::cpu {

// The values of the HEARKEN_GEMM environment variable.
enum class GemmMode { kAuto, kBlas, kBuiltin };
constexpr std::string_view EnumNames(GemmMode) { return "auto blas builtin"; }

// Read once, as the engine sets the layout of packed weights, which backends share.
GemmMode GemmModeOfEnvironment();

// Which engine does which product. Our tiles do all in int16. In fp32 they keep only what they do
// at least 5% faster than OpenBLAS; docs/performance.md has the measurements.
struct GemmEngines {
  // `precision` is kFp32 or kInt16. Keeps the current SIMD target.
  GemmEngines(Precision precision, Workers& workers, GemmMode mode);

  std::unique_ptr<const Gemm> layers;  // For a layer's products over all frames, and its gradients.
  std::unique_ptr<const Gemm> steps;   // For the few rows of a recurrent step.
};

// OpenBLAS packs the weights at each call, which only many rows repay.
inline constexpr int kFewestRowsForBlas = 768;

// Whether a layer's fp32 products go to OpenBLAS by default, on a backend of one thread.
bool LayerUsesBlas(int rows, int inputs, int outputs);

// Of fp32, for `hearken doctor`.
std::string DescribeGemm(GemmMode mode);

}  // namespace hearken::cpu
