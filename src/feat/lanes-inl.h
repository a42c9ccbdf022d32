// Kernels that work on one frame in each vector lane, so that no step crosses lanes, share these.
// Included once for each Highway target, hence the toggling guard.
#if defined(HEARKEN_FEAT_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HEARKEN_FEAT_LANES_INL_H
#undef HEARKEN_FEAT_LANES_INL_H
#else
#define HEARKEN_FEAT_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>

#include "matrix/matrix.h"

HWY_BEFORE_NAMESPACE();
namespace hearken::HWY_NAMESPACE::lanes {
namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr int kLanes = hn::MaxLanes(kFloats);
using Floats = hn::Vec<hn::ScalableTag<float>>;
using LanePointers = std::array<const float*, kLanes>;

// A buffer is an aligned array of vectors.
inline auto AllocateVectors(size_t count) {
  static constexpr std::align_val_t kCacheLine{64};
  struct Free {
    void operator()(float* buffer) const { operator delete[](buffer, kCacheLine); }
  };
  return std::unique_ptr<float[], Free>(new (kCacheLine) float[count * kLanes]);
}
HWY_INLINE Floats Get(const float* buffer, int index) {
  return hn::Load(kFloats, buffer + index * kLanes);
}
HWY_INLINE void Put(Floats value, float* buffer, int index) {
  hn::Store(value, kFloats, buffer + index * kLanes);
}
HWY_INLINE Floats Splat(float value) { return hn::Set(kFloats, value); }

// Of the first weights.size() vectors.
HWY_INLINE Floats WeightedSum(std::span<const float> weights, const float* buffer) {
  Floats sum = Splat(0);
  int index = 0;
  for (const float weight : weights) sum = hn::MulAdd(Splat(weight), Get(buffer, index++), sum);
  return sum;
}

inline Floats Mean(const float* buffer, int length) {
  Floats even = Splat(0);
  Floats odd = length % 2 == 0 ? Splat(0) : Get(buffer, length - 1);
  for (int i = 0; i + 1 < length; i += 2) {
    even = even + Get(buffer, i);
    odd = odd + Get(buffer, i + 1);
  }
  return (even + odd) / Splat(length);
}

// Transposes a square of values: log2(kLanes) rounds of separating even lanes from odd ones.
template <int kRemaining = kLanes>
HWY_INLINE void Transpose([[maybe_unused]] Floats* rows) {
#if HWY_TARGET != HWY_SCALAR
  Floats next[kLanes];
#pragma GCC unroll 16
  for (int i = 0; i < kLanes / 2; ++i) {
    next[i] = hn::ConcatEven(kFloats, rows[2 * i + 1], rows[2 * i]);
    next[i + kLanes / 2] = hn::ConcatOdd(kFloats, rows[2 * i + 1], rows[2 * i]);
  }
#pragma GCC unroll 16
  for (int i = 0; i < kLanes; ++i) rows[i] = next[i];
  if constexpr (kRemaining > 2) Transpose<kRemaining / 2>(rows);
#endif
}

// Vector i of `buffer` gets value i of every frame.
inline void LoadLanes(const LanePointers& frames, int length, float* HWY_RESTRICT buffer) {
  if (length < kLanes) {
    for (int i = 0; i < length * kLanes; ++i) buffer[i] = frames[i % kLanes][i / kLanes];
    return;
  }
  for (int next = 0; next < length; next += kLanes) {
    const int start = std::min(next, length - kLanes);
    Floats square[kLanes];
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i) square[i] = hn::LoadU(kFloats, frames[i] + start);
    Transpose(square);
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i) Put(square[i], buffer, start + i);
  }
}

// The same for up to kLanes rows. Spare lanes repeat the last row.
inline void LoadLanes(ConstMatrixView rows, float* HWY_RESTRICT buffer) {
  LanePointers frames;
  for (int lane = 0; lane < kLanes; ++lane) {
    frames[lane] = &rows(std::min(lane, rows.rows() - 1), 0);
  }
  LoadLanes(frames, rows.cols(), buffer);
}

// Row r of `out` gets lane r of each vector.
inline void StoreLanes(const float* HWY_RESTRICT buffer, MatrixView out) {
  if (out.cols() < kLanes) {
    for (int row = 0; row < out.rows(); ++row) {
      for (int col = 0; col < out.cols(); ++col) out(row, col) = buffer[col * kLanes + row];
    }
    return;
  }
  for (int next = 0; next < out.cols(); next += kLanes) {
    const int start = std::min(next, out.cols() - kLanes);
    Floats square[kLanes];
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i) square[i] = Get(buffer, start + i);
    Transpose(square);
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i) {
      if (i < out.rows()) hn::StoreU(square[i], kFloats, &out(i, start));
    }
  }
}

}  // namespace hearken::HWY_NAMESPACE::lanes
HWY_AFTER_NAMESPACE();

#endif
