#include "matrix/cpu/tile-kernel.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "base/simd-target.h"
#include "matrix/cpu/pack-kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "matrix/cpu/tile-kernel.cc"
#include <hwy/foreach_target.h>

#include "matrix/cpu/math-inl.h"
#include "matrix/cpu/panel-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearken::cpu::HWY_NAMESPACE {
namespace {

constexpr int kTileRows = 6;

template <int kVectors>
HWY_INLINE void LoadWord(const float* b, Vector (&columns)[kVectors]) {
#pragma GCC unroll 4
  for (int v = 0; v < kVectors; ++v) {
    columns[v] = hn::Load(Floats(), b + v * kLanes);
    Pin(columns[v]);
  }
}

template <typename Method, int kRows, int kVectors>
HWY_INLINE void AddWord(const float* a, const float* b, Vector (&sums)[kRows][kVectors]) {
  Vector columns[kVectors];
  LoadWord(b, columns);
#pragma GCC unroll 6
  for (int r = 0; r < kRows; ++r) {
    const Vector value = Splat(a[r * kPackedRowStride]);
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) {
      sums[r][v] = Method::MulAdd(value, columns[v], sums[r][v]);
    }
  }
}

// A method says how a word is added to a sum, and how a sum becomes a result, given the scales that
// follow the words.
struct Plain {
  // In place, or the compiler moves the sums from register to register until some spill.
  static HWY_INLINE Vector MulAdd(Vector a, Vector b, Vector sum) {
#if HEARKEN_X86_VECTORS
    asm volatile("vfmadd231ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
#else
    return hn::MulAdd(a, b, sum);
#endif
  }
  static HWY_INLINE Vector Finish(Vector sum, const float*, const float*, Vector addend) {
    return hn::Add(sum, addend);
  }
};

#if HEARKEN_X86_VECTORS

// The vectors hold the bits of integers until Finish.
template <bool kVnni>
struct Int16 {
  static HWY_INLINE Vector MulAdd(Vector a, Vector b, Vector sum) {
    if constexpr (kVnni) {
      asm volatile("vpdpwssd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    } else {
      Vector products;
      asm volatile("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0"
                   : "+v"(sum.raw), "=&v"(products.raw)
                   : "v"(a.raw), "v"(b.raw));
    }
    return sum;
  }

  static HWY_INLINE Vector Finish(Vector sum, const float* a, const float* b, Vector addend) {
    const Vector value = hn::ConvertTo(Floats(), hn::BitCast(hn::RebindToSigned<Floats>(), sum));
    return hn::MulAdd(hn::Mul(value, LoadAll(b)), Splat(a[0]), addend);
  }
};

#endif

// Where a walk down a panel has got to.
struct Cursor {
  int row;
  const float* ahead;  // What is left to prefetch of the next panel.
  const float* ahead_end;
};

template <typename Method, int kRows, int kVectors>
HWY_INLINE void StoreTile(const PanelProduct& product, int row, int col, const float* a_scales,
                          const float* b_scales, const Vector (&sums)[kRows][kVectors]) {
  alignas(64) static constexpr float kZeros[kPanelWidth] = {};
  const ptrdiff_t addend_stride = product.addend != nullptr ? product.addend_stride : 0;
  const float* addend =
      product.addend != nullptr ? product.addend + row * addend_stride + col : kZeros;
  const ptrdiff_t c_stride = product.c_stride;
  float* c = product.c + row * c_stride + col;
  const int cols = product.cols - col;
  if (HWY_LIKELY(cols >= kVectors * kLanes)) {
#pragma GCC unroll 6
    for (int r = 0; r < kRows; ++r, addend += addend_stride, c += c_stride) {
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) {
        StoreAll(Method::Finish(sums[r][v], a_scales + r * kPackedRowStride, b_scales + v * kLanes,
                                LoadAll(addend + v * kLanes)),
                 c + v * kLanes);
      }
    }
    return;
  }
  alignas(64) float kept[kRows][kVectors * kLanes];
#pragma GCC unroll 24
  for (int n = 0; n < kRows * kVectors; ++n) {
    StoreAll(sums[n / kVectors][n % kVectors], kept[n / kVectors] + n % kVectors * kLanes);
  }
#pragma GCC unroll 1
  for (int r = 0; r < kRows; ++r, addend += addend_stride, c += c_stride) {
    for (int n = 0; n < cols; n += kLanes) {
      StoreUpTo(Method::Finish(LoadAll(kept[r] + n), a_scales + r * kPackedRowStride, b_scales + n,
                               LoadUpTo(addend + n, cols - n)),
                c + n, cols - n);
    }
  }
}

template <typename Method, int kRows, int kVectors, int kPanels>
void MultiplyTiles(const PanelProduct& product, int count, Cursor& cursor) {
  // A quarter of a round's words, so that four tiles fetch a panel.
  constexpr int kLinesInRound = DivideUp(kRoundWords * kPanelWidth / 4, kLineFloats);
  const ptrdiff_t panel_stride = product.panel_stride;
  const float* ahead = cursor.ahead;
  const float* const ahead_end = cursor.ahead_end;
  for (; count > 0; --count, cursor.row += kRows) {
    product.lookahead->Step();
    Vector sums[kPanels][kRows][kVectors];
#pragma GCC unroll 24
    for (int n = 0; n < kPanels * kRows * kVectors; ++n) {
      sums[n / kVectors / kRows][n / kVectors % kRows][n % kVectors] = Splat(0);
    }
    // The addend comes last, which gives memory the whole loop to deliver it.
    const float* c = product.c + cursor.row * product.c_stride;
#pragma GCC unroll 6
    for (int r = 0; r < kRows; ++r, c += product.c_stride) {
#pragma GCC unroll 8
      for (int col = 0; col < kPanels * kVectors * kLanes; col += kLineFloats) {
        __builtin_prefetch(c + col, 1, 3);
      }
    }

    const float* a = product.a + cursor.row * kPackedRowStride;
    const float* b = product.b;
    for (const float* end = a + product.words; a != end;
         a += kRoundWords, b += kRoundWords * kPanelWidth) {
      if (kPanels == 1 && ahead < ahead_end) {
#pragma GCC unroll 8
        for (int n = 0; n < kLinesInRound; ++n, ahead += kLineFloats) {
          __builtin_prefetch(ahead, 0, 2);
        }
      }
#pragma GCC unroll 8
      for (int k = 0; k < kRoundWords; ++k) {
#pragma GCC unroll 4
        for (int p = 0; p < kPanels; ++p) {
          AddWord<Method>(a + k, b + p * panel_stride + k * kPanelWidth, sums[p]);
        }
      }
    }
#pragma GCC unroll 4
    for (int p = 0; p < kPanels; ++p) {
      StoreTile<Method>(product, cursor.row, p * kPanelWidth, a, b + p * panel_stride, sums[p]);
    }
  }
  cursor.ahead = ahead;
}

// Eight sums keep two multipliers with a latency of four busy.
constexpr int PanelsFor(int rows) { return std::max(8 / (rows * kPanelVectors), 1); }

int Span(int rows) { return PanelsFor(rows) * kPanelWidth; }

template <typename Method, int kVectors, size_t... kIndex>
constexpr auto TilesByHeight(std::index_sequence<kIndex...>) {
  return std::array{&MultiplyTiles<Method, kIndex + 1, kVectors, 1>...};
}

template <typename Method>
void MultiplyPanel(const PanelProduct& product) {
  constexpr auto kHeights = std::make_index_sequence<kTileRows>();
  static constexpr auto kWide = TilesByHeight<Method, kPanelVectors>(kHeights);
  static constexpr auto kNarrow = TilesByHeight < Method,
                        kLanes < 16 ? kPanelVectors : 2 > (kHeights);
  const auto& by_height = product.cols > kPanelWidth / 2 ? kWide : kNarrow;
  const int next_size = product.next_b != nullptr ? (product.words + 1) * kPanelWidth : 0;
  Cursor cursor{0, product.next_b, product.next_b + next_size};
  // Tiles of nearly equal height, since a low one cannot keep the multipliers busy.
  const int tiles = DivideUp(product.rows, kTileRows);
  const int height = DivideUp(product.rows, tiles);
  const int lower = tiles * height - product.rows;
  by_height[height - 1](product, tiles - lower, cursor);
  if (lower > 0) by_height[height - 2](product, lower, cursor);
}

template <typename Method>
void Multiply(const PanelProduct& product) {
  if (product.cols <= kPanelWidth) return MultiplyPanel<Method>(product);
  if (product.cols > Span(product.rows) - kPanelWidth) {
    Cursor cursor{};
    return product.rows == 1
               ? MultiplyTiles<Method, 1, kPanelVectors, PanelsFor(1)>(product, 1, cursor)
               : MultiplyTiles<Method, 2, kPanelVectors, PanelsFor(2)>(product, 1, cursor);
  }
  for (PanelProduct part = product; part.cols > 0; part.cols -= kPanelWidth) {
    MultiplyPanel<Method>(part);
    part.b += part.panel_stride;
    part.c += kPanelWidth;
    if (part.addend != nullptr) part.addend += kPanelWidth;
  }
}

template <typename Method>
TileKernel KernelOf() {
  return {kTileRows, Span, Multiply<Method>};
}

}  // namespace

TileKernel MakeTileKernel([[maybe_unused]] Precision precision) {
#if HWY_TARGET == HWY_AVX3
  if (precision == Precision::kInt16 && __builtin_cpu_supports("avx512vnni")) {
    return KernelOf<Int16<true>>();
  }
#endif
#if HEARKEN_X86_VECTORS
  if (precision == Precision::kInt16) return KernelOf<Int16<false>>();
#endif
  return KernelOf<Plain>();
}

}  // namespace hearken::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearken::cpu {

TileKernel GetTileKernel(Precision precision) {
  return HEARKEN_DISPATCH(MakeTileKernel)(precision);
}

}  // namespace hearken::cpu
#endif
