#pragma once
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
void QueueKernel(dim3 grid, dim3 block, size_t shared_bytes, CUstream_st* stream,
                 std::function<void()> thread);

uint64_t ShuffleXor(unsigned lanes, uint64_t bits, int distance, const char* file, int line);

}  // namespace hearken::emulator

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
