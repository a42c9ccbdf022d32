#pragma once
#include <string_view>

namespace hearken {

// How matrix products multiply. Their inputs and results, and all other arithmetic, stay fp32.
enum class Precision {
  kFp32,
  kInt16,  // CPU: rows and columns are scaled to one length and rounded to 16 bits.
  kInt8,   // CPU, inference only: see quantized-matrix.h.
  kTf32,   // GPU: cuBLAS may round the factors to 10-bit fractions.
  kBf16,   // GPU: it may round them to 7-bit fractions.
};
constexpr std::string_view EnumNames(Precision) { return "fp32 int16 int8 tf32 bf16"; }

constexpr bool NeedsGpu(Precision precision) {
  return precision == Precision::kTf32 || precision == Precision::kBf16;
}

}  // namespace hearken
