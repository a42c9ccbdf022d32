#include "matrix/cpu/pack-kernel.h"

#include <algorithm>
#include <cstdint>

#include "base/simd-target.h"
#include "matrix/cpu/memory.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "matrix/cpu/pack-kernel.cc"
#include <hwy/foreach_target.h>

#include "matrix/cpu/math-inl.h"
#include "matrix/cpu/panel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearken::cpu::HWY_NAMESPACE {
namespace {

void PackFloatRows(const float* source, ptrdiff_t stride, int rows, int depth, float* target) {
  const int words = RoundUp(depth, kRoundWords);
  const int whole = depth / kLanes * kLanes;
  for (int row = 0; row < rows; ++row, source += stride, target += kPackedRowStride) {
    if (source != target) {
#pragma GCC unroll 4
      for (int k = 0; k < whole; k += kLanes) StoreAll(LoadAll(source + k), target + k);
    }
    for (int k = whole; k < words; k += kLanes)
      StoreAll(LoadUpTo(source + k, depth - k), target + k);
  }
}

// A panel's source, with zeros beyond its edges.
template <bool kWhole>
struct PanelSource {
  HWY_INLINE Vector operator()(int k, int vector) const {
    if (k >= depth) return Splat(0);
    const float* from = data + k * stride + vector * kLanes;
    return kWhole ? LoadAll(from) : LoadUpTo(from, cols - vector * kLanes);
  }
  HWY_INLINE void PrefetchNextPanel(int k) const {
    for (int col = 0; col < kPanelWidth; col += kLineFloats) {
      __builtin_prefetch(data + k * stride + kPanelWidth + col, 0, 2);
    }
  }

  const float* data;
  ptrdiff_t stride;
  int depth;
  int cols;
};

struct PlainPanel {
  template <typename Source>
  static void Pack(const Source source, float* target) {
    for (int k = 0; k < RoundUp(source.depth, kRoundWords); ++k, target += kPanelWidth) {
      source.PrefetchNextPanel(k);
#pragma GCC unroll 4
      for (int v = 0; v < kPanelVectors; ++v) StoreAll(source(k, v), target + v * kLanes);
    }
  }
};

template <typename Panel>
void PackPanel(const float* source, ptrdiff_t stride, int depth, int cols, float* target) {
  if (cols == kPanelWidth)
    return Panel::Pack(PanelSource<true>{source, stride, depth, cols}, target);
  Panel::Pack(PanelSource<false>{source, stride, depth, cols}, target);
}

#if HEARKEN_X86_VECTORS

// The packed values times `scale` are the source's. Zeros get a scale of zero, which keeps their
// products exact.
struct Scaling {
  Vector scale;
  Vector inverse;
};

// Vectors of this length fit 16 bits once rounded, and by the Cauchy-Schwarz inequality no sum of
// their products overflows 32. A NaN, or a square that overflows, leaves a scale that says so.
HWY_INLINE Scaling ToIntegerLength(Vector squares) {
  constexpr float kLength = 32000;
  const Vector scale = hn::Mul(hn::Sqrt(squares), Splat(1 / kLength));
  // Squares below 1e-38 vanish, so a sum near that may be far too small.
  const auto negligible = hn::Lt(squares, Splat(1e-32F));
  return {hn::IfThenZeroElse(negligible, scale),
          hn::IfThenZeroElse(negligible, hn::Div(Splat(1), scale))};
}

// In the low 16 bits. Adding 1.5 * 2^23 rounds to an integer and leaves it there.
HWY_INLINE auto RoundedProduct(Vector x, Vector factor) {
  return hn::BitCast(hn::RebindToUnsigned<Floats>(), hn::MulAdd(x, factor, Splat(0x1.8p23F)));
}

void PackInt16Rows(const float* source, ptrdiff_t stride, int rows, int depth, float* target) {
  const hn::Rebind<uint16_t, Floats> halves;
  const int terms = RoundUp(depth, 2 * kRoundWords);
  const int bulk = depth / (4 * kLanes) * (4 * kLanes);
  for (int row = 0; row < rows; ++row, source += stride, target += kPackedRowStride) {
    Vector sums[4] = {Splat(0), Splat(0), Splat(0), Splat(0)};
    for (int k = 0; k < bulk; k += 4 * kLanes) {
#pragma GCC unroll 4
      for (int n = 0; n < 4; ++n) {
        const Vector x = LoadAll(source + k + n * kLanes);
        sums[n] = hn::MulAdd(x, x, sums[n]);
      }
    }
    for (int k = bulk; k < depth; k += kLanes) {
      const Vector x = LoadUpTo(source + k, depth - k);
      sums[0] = hn::MulAdd(x, x, sums[0]);
    }
    const Scaling scaling = ToIntegerLength(
        hn::SumOfLanes(Floats(), hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]))));
    uint16_t* const packed = reinterpret_cast<uint16_t*>(target);
#pragma GCC unroll 4
    for (int k = 0; k < bulk; k += kLanes) {
      hn::StoreU(hn::TruncateTo(halves, RoundedProduct(LoadAll(source + k), scaling.inverse)),
                 halves, packed + k);
    }
    for (int k = bulk; k < terms; k += kLanes) {
      const Vector x = LoadUpTo(source + k, depth - k);
      hn::StoreU(hn::TruncateTo(halves, RoundedProduct(x, scaling.inverse)), halves, packed + k);
    }
    target[terms / 2] = hn::GetLane(scaling.scale);
  }
}

struct Int16Panel {
  template <typename Source>
  static void Pack(const Source source, float* target) {
    Vector sums[kPanelVectors][2];
    for (auto& pair : sums) pair[0] = pair[1] = Splat(0);
    for (int k = 0; k < source.depth; k += 2) {
#pragma GCC unroll 8
      for (int n = 0; n < 2 * kPanelVectors; ++n) {
        const Vector x = source(k + n % 2, n / 2);
        sums[n / 2][n % 2] = hn::MulAdd(x, x, sums[n / 2][n % 2]);
      }
    }
    const int terms = RoundUp(source.depth, 2 * kRoundWords);
    Vector inverses[kPanelVectors];
    for (int v = 0; v < kPanelVectors; ++v) {
      const Scaling scaling = ToIntegerLength(hn::Add(sums[v][0], sums[v][1]));
      inverses[v] = scaling.inverse;
      StoreAll(scaling.scale, target + terms / 2 * kPanelWidth + v * kLanes);
    }
    for (int k = 0; k < terms; k += 2, target += kPanelWidth) {
      source.PrefetchNextPanel(k);
      source.PrefetchNextPanel(k + 1);
#pragma GCC unroll 4
      for (int v = 0; v < kPanelVectors; ++v) {
        const auto low = RoundedProduct(source(k, v), inverses[v]);
        const auto high = RoundedProduct(source(k + 1, v), inverses[v]);
        const auto word = hn::OrAnd(hn::ShiftLeft<16>(high), low,
                                    hn::Set(hn::RebindToUnsigned<Floats>(), 0xFFFF));
        StoreAll(hn::BitCast(Floats(), word), target + v * kLanes);
      }
    }
  }
};

#endif

// Eight rows by four columns at a time, which needs no shuffle across a vector's halves.
void Transpose(const float* source, ptrdiff_t stride, int rows, int cols, float* target,
               ptrdiff_t target_stride) {
  using Four = float __attribute__((vector_size(16), aligned(4), may_alias));
  using Eight = float __attribute__((vector_size(32), aligned(4), may_alias));
  const int bulk_rows = rows / 8 * 8;
  const int bulk_cols = cols / 4 * 4;
  for (int row = 0; row < bulk_rows; row += 8) {
    // The columns that follow are usually the next to be transposed.
#pragma GCC unroll 8
    for (int n = 0; n < 8; ++n) __builtin_prefetch(source + (row + n) * stride + cols, 0, 2);
    for (int col = 0; col < bulk_cols; col += 4) {
      Eight x[4];
#pragma GCC unroll 4
      for (int n = 0; n < 4; ++n) {
        const float* from = source + (row + n) * stride + col;
        x[n] = __builtin_shufflevector(*reinterpret_cast<const Four*>(from),
                                       *reinterpret_cast<const Four*>(from + 4 * stride), 0, 1, 2,
                                       3, 4, 5, 6, 7);
      }
      const Eight pairs[2][2] = {{__builtin_shufflevector(x[0], x[1], 0, 8, 1, 9, 4, 12, 5, 13),
                                  __builtin_shufflevector(x[2], x[3], 0, 8, 1, 9, 4, 12, 5, 13)},
                                 {__builtin_shufflevector(x[0], x[1], 2, 10, 3, 11, 6, 14, 7, 15),
                                  __builtin_shufflevector(x[2], x[3], 2, 10, 3, 11, 6, 14, 7, 15)}};
#pragma GCC unroll 2
      for (int n = 0; n < 2; ++n) {
        float* to = target + (col + 2 * n) * target_stride + row;
        *reinterpret_cast<Eight*>(to) =
            __builtin_shufflevector(pairs[n][0], pairs[n][1], 0, 1, 8, 9, 4, 5, 12, 13);
        *reinterpret_cast<Eight*>(to + target_stride) =
            __builtin_shufflevector(pairs[n][0], pairs[n][1], 2, 3, 10, 11, 6, 7, 14, 15);
      }
    }
  }
  for (int row = bulk_cols == cols ? bulk_rows : 0; row < rows; ++row) {
    for (int col = row < bulk_rows ? bulk_cols : 0; col < cols; ++col) {
      target[col * target_stride + row] = source[row * stride + col];
    }
  }
}

}  // namespace

PackKernel MakePackKernel([[maybe_unused]] Precision precision) {
#if HEARKEN_X86_VECTORS
  if (precision == Precision::kInt16) {
    return {kPanelWidth, 2, PackInt16Rows, PackPanel<Int16Panel>, Transpose};
  }
#endif
  return {kPanelWidth, 1, PackFloatRows, PackPanel<PlainPanel>, Transpose};
}

}  // namespace hearken::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearken::cpu {

PackKernel GetPackKernel(Precision precision) {
  return HEARKEN_DISPATCH(MakePackKernel)(precision);
}

}  // namespace hearken::cpu
#endif
