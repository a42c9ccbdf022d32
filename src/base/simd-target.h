#pragma once
#include <string>
#include <string_view>
#include <vector>

// Kernels are compiled once for each Highway target and chosen at run time. A kernel file
// includes this header before any of Highway's. On x86 that leaves AVX-512, AVX2 and portable
// code; the SSE levels would only add build time.
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#endif

namespace hearken {

// The instruction sets that both this build and this CPU have, best first: some of "avx512",
// "avx2" and "neon", then "portable".
std::vector<std::string> AvailableSimdTargets();

// Makes later dispatch use the named target, or the best one if `name` is empty. Objects that
// hold packed data keep the target that they were made with. Not thread-safe.
void SelectSimdTarget(std::string_view name);

// The target in use. The first call applies the HEARKEN_SIMD environment variable, so code that
// dispatches calls this first.
const std::string& CurrentSimdTarget();

}  // namespace hearken

// NEON is the baseline on Arm, so Highway would leave the portable code out, and with it the way
// to check one against the other.
#if defined(__aarch64__) && !defined(HWY_COMPILE_ALL_ATTAINABLE)
#define HWY_COMPILE_ALL_ATTAINABLE
#endif
