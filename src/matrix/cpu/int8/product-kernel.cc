#include "matrix/cpu/int8/product-kernel.h"

#include <hwy/base.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "base/simd-target.h"
#include "matrix/quantized-matrix.h"

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#endif

// Clang before 16 declares the dot product only if the whole program may use it.
#if defined(__aarch64__) && defined(__linux__) && !defined(__clang__)
#define HEARKEN_NEON_DOT
#include <arm_neon.h>
#include <sys/auxv.h>
#endif

// Highway 1.0 has no products of bytes, so these kernels use intrinsics.
namespace hearken::int8 {
namespace {

[[maybe_unused]] HWY_INLINE int32_t FourBytes(const uint8_t* from) {
  int32_t bytes = 0;
  std::memcpy(&bytes, from, sizeof(bytes));
  return bytes;
}

namespace portable {

// Shaped for the compiler to vectorise, in 16-bit lanes.
void MultiplyPanel(const int8_t* weights, const uint8_t* inputs, int depth, int32_t* sums) {
  constexpr int kLanes = 16;
  constexpr int kQuad = 4 * kPanel;
  int32_t wide[kQuad] = {};
  for (int run = 0; run < depth; run += kRun) {
    int16_t narrow[kQuad] = {};
    for (int k = run; k < run + kRun; k += 4, weights += kQuad) {
      int8_t repeated[kLanes];
      for (int i = 0; i < kLanes; i += 4) std::memcpy(repeated + i, inputs + k, 4);
#pragma GCC unroll 4
      for (int first = 0; first < kQuad; first += kLanes) {
        for (int i = 0; i < kLanes; ++i) narrow[first + i] += weights[first + i] * repeated[i];
      }
    }
    for (int i = 0; i < kQuad; ++i) wide[i] += narrow[i];
  }
  for (int i = 0; i < kQuad; ++i) sums[i / 4] += wide[i];
}

void Multiply(const Product& product) {
  for (ptrdiff_t col = 0; col < product.width; col += kPanel) {
    for (ptrdiff_t row = 0; row < product.rows; ++row) {
      int32_t* sums = product.sums + row * product.width + col;
      std::copy_n(product.offsets + col, kPanel, sums);
      MultiplyPanel(product.weights + col * product.depth, product.inputs + row * product.depth,
                    product.depth, sums);
    }
  }
}

}  // namespace portable

#ifdef __x86_64__

HWY_PUSH_ATTRIBUTES("avx2")
namespace ymm {
using Vector = __m256i;
constexpr int kLanes = 8;
HWY_INLINE Vector Load(const void* from) {
  return _mm256_loadu_si256(static_cast<const Vector*>(from));
}
HWY_INLINE void Store(Vector value, void* to) {
  _mm256_storeu_si256(static_cast<Vector*>(to), value);
}
HWY_INLINE Vector Add(Vector a, Vector b) { return _mm256_add_epi32(a, b); }
HWY_INLINE Vector Broadcast(const uint8_t* inputs) { return _mm256_set1_epi32(FourBytes(inputs)); }
}  // namespace ymm

namespace ymm::avx2 {
constexpr bool kNarrow = true;
constexpr int kTileRows = 4;
constexpr int TileVectors(int /*rows*/) { return 2; }
HWY_INLINE Vector Accumulate(Vector sums, Vector inputs, Vector weights) {
  sums = _mm256_add_epi16(sums, _mm256_maddubs_epi16(inputs, weights));
  asm("" : "+x"(sums));  // Or the compiler regroups the additions, and runs out of registers.
  return sums;
}
HWY_INLINE Vector Widen(Vector sums) { return _mm256_madd_epi16(sums, _mm256_set1_epi16(1)); }
#include "matrix/cpu/int8/product-tiles-inl.h"
}  // namespace ymm::avx2
HWY_POP_ATTRIBUTES

HWY_PUSH_ATTRIBUTES("avx2,avxvnni")
namespace ymm::vnni {
constexpr bool kNarrow = false;
constexpr int kTileRows = 6;
constexpr int TileVectors(int rows) { return rows == 1 ? 8 : rows == 2 ? 4 : 2; }
HWY_INLINE Vector Accumulate(Vector sums, Vector inputs, Vector weights) {
  // In place, or the compiler moves the sums from register to register until some spill.
  asm volatile("%{vex%} vpdpbusd {%2, %1, %0|%0, %1, %2}" : "+x"(sums) : "x"(inputs), "x"(weights));
  return sums;
}
HWY_INLINE Vector Widen(Vector sums) { return sums; }
#include "matrix/cpu/int8/product-tiles-inl.h"
}  // namespace ymm::vnni
HWY_POP_ATTRIBUTES

HWY_PUSH_ATTRIBUTES("avx512f,avx512bw")
namespace zmm {
using Vector = __m512i;
constexpr int kLanes = 16;
constexpr int kTileRows = 6;
constexpr int TileVectors(int /*rows*/) { return 4; }
HWY_INLINE Vector Load(const void* from) { return _mm512_loadu_si512(from); }
HWY_INLINE void Store(Vector value, void* to) { _mm512_storeu_si512(to, value); }
HWY_INLINE Vector Add(Vector a, Vector b) { return _mm512_add_epi32(a, b); }
HWY_INLINE Vector Broadcast(const uint8_t* inputs) { return _mm512_set1_epi32(FourBytes(inputs)); }
}  // namespace zmm

namespace zmm::bw {
constexpr bool kNarrow = true;
HWY_INLINE Vector Accumulate(Vector sums, Vector inputs, Vector weights) {
  sums = _mm512_add_epi16(sums, _mm512_maddubs_epi16(inputs, weights));
  asm("" : "+v"(sums));
  return sums;
}
HWY_INLINE Vector Widen(Vector sums) { return _mm512_madd_epi16(sums, _mm512_set1_epi16(1)); }
#include "matrix/cpu/int8/product-tiles-inl.h"
}  // namespace zmm::bw
HWY_POP_ATTRIBUTES

HWY_PUSH_ATTRIBUTES("avx512f,avx512bw,avx512vnni")
namespace zmm::vnni {
constexpr bool kNarrow = false;
HWY_INLINE Vector Accumulate(Vector sums, Vector inputs, Vector weights) {
  asm volatile("vpdpbusd {%2, %1, %0|%0, %1, %2}" : "+v"(sums) : "v"(inputs), "v"(weights));
  return sums;
}
HWY_INLINE Vector Widen(Vector sums) { return sums; }
#include "matrix/cpu/int8/product-tiles-inl.h"
}  // namespace zmm::vnni
HWY_POP_ATTRIBUTES

bool HasAvxVnni() {
  unsigned words[4] = {};
  __get_cpuid_count(7, 1, &words[0], &words[1], &words[2], &words[3]);
  return (words[0] & bit_AVXVNNI) != 0;
}

#elif defined(HEARKEN_NEON_DOT)

HWY_PUSH_ATTRIBUTES("arch=armv8.2-a+dotprod")
namespace neon {
using Vector = int32x4_t;
constexpr int kLanes = 4;
constexpr bool kNarrow = false;
constexpr int kTileRows = 4;
constexpr int TileVectors(int rows) { return rows == 1 ? 8 : 4; }
HWY_INLINE Vector Load(const int32_t* from) { return vld1q_s32(from); }
HWY_INLINE Vector Load(const int8_t* from) { return vreinterpretq_s32_s8(vld1q_s8(from)); }
HWY_INLINE void Store(Vector value, int32_t* to) { vst1q_s32(to, value); }
HWY_INLINE Vector Add(Vector a, Vector b) { return vaddq_s32(a, b); }
HWY_INLINE Vector Broadcast(const uint8_t* inputs) { return vdupq_n_s32(FourBytes(inputs)); }
HWY_INLINE Vector Accumulate(Vector sums, Vector inputs, Vector weights) {
  return vdotq_s32(sums, vreinterpretq_s8_s32(inputs), vreinterpretq_s8_s32(weights));
}
HWY_INLINE Vector Widen(Vector sums) { return sums; }
#include "matrix/cpu/int8/product-tiles-inl.h"
}  // namespace neon
HWY_POP_ATTRIBUTES

#endif

// Those that a SIMD target allows, best first.
std::vector<ProductKernel> KernelsFor([[maybe_unused]] SimdTarget target) {
  std::vector<ProductKernel> kernels;
#ifdef __x86_64__
  if (target == SimdTarget::kAvx512) {
    if (__builtin_cpu_supports("avx512vnni")) {
      kernels.push_back({"avx512-vnni", zmm::vnni::Multiply<false>, zmm::vnni::Multiply<true>});
    }
    kernels.push_back({"avx512", zmm::bw::Multiply<false>, zmm::bw::Multiply<true>});
  }
  if (target == SimdTarget::kAvx512 || target == SimdTarget::kAvx2) {
    // A CPU with AVX-512 that is held to AVX2 gets plain AVX2.
    if (target == AvailableSimdTargets().front() && HasAvxVnni()) {
      kernels.push_back({"avx-vnni", ymm::vnni::Multiply<false>, ymm::vnni::Multiply<true>});
    }
    kernels.push_back({"avx2", ymm::avx2::Multiply<false>, ymm::avx2::Multiply<true>});
  }
#elif defined(HEARKEN_NEON_DOT)
  if (target == SimdTarget::kNeon && (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0) {
    kernels.push_back({"neon-dot", neon::Multiply<false>, neon::Multiply<true>});
  }
#endif
  kernels.push_back({"portable", portable::Multiply, portable::Multiply});
  return kernels;
}

}  // namespace

std::vector<ProductKernel> AvailableProductKernels() {
  return KernelsFor(AvailableSimdTargets().front());
}

ProductKernel GetProductKernel() { return KernelsFor(CurrentSimdTarget()).front(); }

}  // namespace hearken::int8
