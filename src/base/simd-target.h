#pragma once
#include <optional>
#include <string_view>
#include <vector>

#include "base/enum-names.h"

// Kernels are compiled once for each Highway target and chosen at run time. A kernel file
// includes this header before any of Highway's. On x86 that leaves AVX-512, AVX2 and portable
// code; the SSE levels would only add build time.
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#endif

namespace hearken {

enum class SimdTarget { kAvx512, kAvx2, kNeon, kPortable };
constexpr std::string_view EnumNames(SimdTarget) { return "avx512 avx2 neon portable"; }

// Those that this CPU has, best first.
std::vector<SimdTarget> AvailableSimdTargets();

// Makes later dispatch use one of them; by default the best. Objects that hold packed data keep the
// target that they were made with.
void SelectSimdTarget(std::optional<SimdTarget> target = {});

// The target in use. The first call applies the HEARKEN_SIMD environment variable.
SimdTarget CurrentSimdTarget();

// The arguments are in the order of SimdTarget, and null for a target that was not compiled.
template <typename Function>
Function* ChooseKernel(std::type_identity_t<Function*> avx512, std::type_identity_t<Function*> avx2,
                       std::type_identity_t<Function*> neon, Function* portable) {
  Function* const kernels[] = {avx512, avx2, neon, portable};
  for (int index = static_cast<int>(CurrentSimdTarget());; ++index) {
    if (kernels[index] != nullptr) return kernels[index];
  }
}

}  // namespace hearken

// The current target's version of a function in HWY_NAMESPACE. HWY_DYNAMIC_DISPATCH would link
// libhwy, which calibrates a benchmark timer as it loads: 5 ms, or three times the start-up of a
// feature tool.
#define HEARKEN_DISPATCH(function)                                              \
  ::hearken::ChooseKernel(HWY_CHOOSE_AVX3(function), HWY_CHOOSE_AVX2(function), \
                          HWY_CHOOSE_NEON(function), HWY_CHOOSE_FALLBACK(function))

// NEON is the baseline on Arm, so Highway would leave the portable code out, and with it the way
// to check one against the other.
#if defined(__aarch64__) && !defined(HWY_COMPILE_ALL_ATTAINABLE)
#define HWY_COMPILE_ALL_ATTAINABLE
#endif
