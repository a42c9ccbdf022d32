#include "matrix/cpu/tile-kernel.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/simd-target.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "matrix/cpu/tile-kernel.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hearken::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;

constexpr int kLanes = hn::MaxLanes(Floats());
// 24 sums of 32 registers, or 12 of 16.
constexpr int kPanelVectors = HWY_TARGET == HWY_AVX2 ? 2 : 4;
constexpr int kPanelWidth = kPanelVectors * kLanes;
static_assert(kPanelWidth <= kMostPanelWidth);

template <int kRows, int kVectors>
HWY_INLINE void AddOuterProduct(const float* a, ptrdiff_t a_stride, const float* b,
                                Vector (&sums)[kRows][kVectors]) {
  const Floats d;
  Vector columns[kVectors];
#pragma GCC unroll 4
  for (int v = 0; v < kVectors; ++v) columns[v] = hn::Load(d, b + v * kLanes);
#pragma GCC unroll 6
  for (int r = 0; r < kRows; ++r) {
    const Vector value = hn::Set(d, a[r * a_stride]);
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) sums[r][v] = hn::MulAdd(value, columns[v], sums[r][v]);
  }
}

template <int kRows, int kVectors, bool kStrip>
void MultiplyTile(const Tile& tile) {
  const Floats d;
  const ptrdiff_t a_stride = kStrip ? 1 : tile.a_stride;
  constexpr int kStep = kStrip ? kTileRows : 1;
  Vector sums[kRows][kVectors];
  // The addend comes last, which gives memory the whole loop to deliver it.
#pragma GCC unroll 6
  for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) {
      sums[r][v] = hn::Zero(d);
      __builtin_prefetch(tile.c + r * tile.c_stride + v * kLanes, 1, 2);
    }
  }

  const float* a = tile.a;
  const float* b = tile.b;
  const float* ahead = tile.prefetch.start != nullptr ? tile.prefetch.start : tile.b;
  const ptrdiff_t inner = tile.prefetch.inner;
  const ptrdiff_t outer = tile.prefetch.outer;
  // Unrolling pays only for the shapes that large products are made of.
  constexpr bool kUnrolled = kLanes > 1 && kRows >= 4 && kVectors >= kPanelVectors / 2;
  int left = tile.depth;
  if constexpr (kUnrolled) {
    for (; left >= 4; left -= 4, a += 4 * kStep, b += 4 * kPanelWidth, ahead += outer) {
#pragma GCC unroll 4
      for (int k = 0; k < 4; ++k) {
        __builtin_prefetch(ahead + k * inner, 0, 2);
        AddOuterProduct(a + k * kStep, a_stride, b + k * kPanelWidth, sums);
      }
    }
  }
  for (; left > 0; --left, a += kStep, b += kPanelWidth) AddOuterProduct(a, a_stride, b, sums);

  if (const float* addend = tile.addend; addend != nullptr) {
#pragma GCC unroll 6
    for (int r = 0; r < kRows; ++r, addend += tile.addend_stride) {
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) {
        sums[r][v] = hn::Add(sums[r][v], hn::LoadU(d, addend + v * kLanes));
      }
    }
  }
  float* c = tile.c;
  const ptrdiff_t c_stride = tile.c_stride;
#pragma GCC unroll 6
  for (int r = 0; r < kRows; ++r, c += c_stride) {
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) hn::StoreU(sums[r][v], d, c + v * kLanes);
  }
}

// Strips are always padded to full height, so they take the row of the table after the last.
template <size_t... kIndex>
constexpr auto MakeTileTable(std::index_sequence<kIndex...>) {
  return std::array{
      &MultiplyTile<std::min<int>(kIndex / kPanelVectors + 1, kTileRows),
                    kIndex % kPanelVectors + 1, kIndex / kPanelVectors == kTileRows>...};
}

void Multiply(const Tile& tile) {
  static constexpr auto kTable =
      MakeTileTable(std::make_index_sequence<(kTileRows + 1) * kPanelVectors>());
  const int row = tile.a_stride == 0 ? kTileRows : tile.rows - 1;
  kTable[row * kPanelVectors + tile.vectors - 1](tile);
}

void PackPanels(const float* source, ptrdiff_t stride, int depth, int width, float* panels,
                size_t panel_stride) {
  const Floats d;
  for (int k = 0; k < depth; ++k, source += stride) {
    float* target = panels + k * kPanelWidth;
    int col = 0;
    for (; col + kPanelWidth <= width; col += kPanelWidth, target += panel_stride) {
#pragma GCC unroll 4
      for (int v = 0; v < kPanelWidth; v += kLanes) {
        __builtin_prefetch(source + 4 * stride + col + v, 0, 2);
        hn::Store(hn::LoadU(d, source + col + v), d, target + v);
      }
    }
    if (col < width) {
      for (int v = 0; v < kPanelWidth; v += kLanes) hn::Store(hn::Zero(d), d, target + v);
      std::copy(source + col, source + width, target);
    }
  }
}

}  // namespace

TileKernel MakeTileKernel() { return {kLanes, kPanelWidth, Multiply, PackPanels}; }

}  // namespace hearken::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearken::cpu {

HWY_EXPORT(MakeTileKernel);
TileKernel GetTileKernel() { return HWY_DYNAMIC_DISPATCH(MakeTileKernel)(); }

}  // namespace hearken::cpu
#endif
