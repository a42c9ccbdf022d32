#pragma once
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>

// What nvcc adds to C++, as far as our kernels use it.

#define __global__
#define __device__
#define __launch_bounds__(...)

using std::isfinite;
using std::isnan;

struct dim3 {
  // NOLINTNEXTLINE(google-explicit-constructor): as NVIDIA's.
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  unsigned x, y, z;
};

struct alignas(16) float4 {
  float x, y, z, w;
};

extern dim3 gridDim, blockDim, blockIdx, threadIdx;

struct CUstream_st;

namespace hearken::emulator {

extern void* shared_memory;

// Leaves its verdict for cudaGetLastError.
void QueueKernel(const void* kernel, dim3 grid, dim3 block, size_t shared_bytes,
                 CUstream_st* stream, std::function<void()> thread);

uint64_t ShuffleXor(unsigned lanes, uint64_t bits, int distance, const char* file, int line);

// The value, up to so many units in the last place off. The argument decides by how many.
inline float Inexact(float argument, float value, int ulps) {
  if (argument == 0 || !std::isnormal(value) || std::abs(value) == 1) return value;
  const uint32_t draw = std::bit_cast<uint32_t>(argument) * 0x9E3779B9U >> 16;
  return std::bit_cast<float>(std::bit_cast<uint32_t>(value) + draw % (2 * ulps + 1) - ulps);
}

}  // namespace hearken::emulator

// The kernels find these before the C library's. They are as far off as CUDA's guide allows.
namespace hearken::cuda {

inline float expf(float x) { return emulator::Inexact(x, std::exp(x), 2); }
inline float logf(float x) { return emulator::Inexact(x, std::log(x), 1); }
inline float tanhf(float x) {
  return std::clamp(emulator::Inexact(x, std::tanh(x), 2), -1.0F, 1.0F);
}
inline float erff(float x) { return std::clamp(emulator::Inexact(x, std::erf(x), 2), -1.0F, 1.0F); }

}  // namespace hearken::cuda

void __syncthreads(const char* file = __builtin_FILE(), int line = __builtin_LINE());
void __syncwarp(const char* file = __builtin_FILE(), int line = __builtin_LINE());

template <typename T>
T __shfl_xor_sync(unsigned lanes, T value, int distance, const char* file = __builtin_FILE(),
                  int line = __builtin_LINE()) {
  uint64_t bits = 0;
  static_assert(sizeof(T) <= sizeof(bits));
  std::memcpy(&bits, &value, sizeof(T));
  bits = hearken::emulator::ShuffleXor(lanes, bits, distance, file, line);
  std::memcpy(&value, &bits, sizeof(T));
  return value;
}

template <typename T>
T __ldg(const T* address) {
  return *address;
}
