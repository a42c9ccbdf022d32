#pragma once
#include <algorithm>
#include <cmath>

#include "matrix/cuda/device-matrix.h"
#include "matrix/cuda/launch.h"

namespace hearken::cuda {

constexpr int kWarp = 32;
constexpr int kBlockThreads = 256;
constexpr int kBlockWarps = kBlockThreads / kWarp;
constexpr unsigned kAllLanes = 0xFFFFFFFFU;

// For kernels that loop with ForEachIndex.
inline LaunchShape ShapeForValues(size_t count, unsigned most_blocks = 4096) {
  return {std::min(CountParts(count, 4 * kBlockThreads), most_blocks), kBlockThreads};
}

template <typename Action>
__device__ void ForEachIndex(size_t count, Action action) {
  const size_t threads = size_t{gridDim.x} * kBlockThreads;
  for (size_t i = size_t{blockIdx.x} * kBlockThreads + threadIdx.x; i < count; i += threads) {
    action(i);
  }
}

template <typename Matrix, typename Action>
__device__ void ForEachValue(const Matrix& matrix, Action action) {
  const size_t cols = matrix.cols;
  ForEachIndex(matrix.size(),
               [&](size_t i) { action(static_cast<int>(i / cols), static_cast<int>(i % cols)); });
}

// For kernels that give each row a warp. The last block's spare warps get rows past the end.
inline LaunchShape ShapeForRows(int rows) { return {CountParts(rows, kBlockWarps), kBlockThreads}; }
__device__ inline ptrdiff_t RowOfWarp() {
  return ptrdiff_t{blockIdx.x} * kBlockWarps + threadIdx.x / kWarp;
}
__device__ inline int Lane() { return threadIdx.x % kWarp; }

// Every lane gets the same result.
template <typename T, typename Combine>
__device__ T WarpReduce(T value, Combine combine) {
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(kAllLanes, value, distance));
  }
  return value;
}

template <typename T>
__device__ T WarpSum(T value) {
  return WarpReduce(value, [](T a, T b) { return a + b; });
}

__device__ inline float Sigmoid(float x) { return 1 / (1 + expf(-x)); }
// The slopes, given the function's value.
__device__ inline float SigmoidSlope(float y) { return y * (1 - y); }
__device__ inline float TanhSlope(float y) { return 1 - y * y; }

// NaNs are passed over. A whole warp calls this.
__device__ inline float RowMax(const float* values, int size) {
  float peak = -INFINITY;
  for (int i = Lane(); i < size; i += kWarp) peak = fmaxf(peak, values[i]);
  return WarpReduce(peak, [](float a, float b) { return fmaxf(a, b); });
}

// The softmax of one row, which a whole warp constructs. One NaN makes every result NaN.
class RowSoftmax {
 public:
  __device__ RowSoftmax(const float* logits, int size) : peak_(RowMax(logits, size)) {
    for (int i = Lane(); i < size; i += kWarp) sum_ += expf(logits[i] - peak_);
    sum_ = WarpSum(sum_);
    log_sum_ = logf(sum_);
  }

  __device__ float Probability(float logit) const { return expf(logit - peak_) / sum_; }
  __device__ float LogProbability(float logit) const { return (logit - peak_) - log_sum_; }

 private:
  float peak_;
  float sum_ = 0;
  float log_sum_;
};

}  // namespace hearken::cuda
