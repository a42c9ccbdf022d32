#pragma once
#include <cstddef>

namespace hearken::cpu {

inline constexpr int kTileRows = 6;
inline constexpr int kMostPanelWidth = 64;

// Memory to draw towards the cache while a tile is computed, one address for each step k of the
// depth: start + (k % 4) * inner + (k / 4) * outer, in floats. It may run past any array.
struct Prefetch {
  const float* start = nullptr;
  ptrdiff_t inner = 0;
  ptrdiff_t outer = 0;
};

// c = addend + a * b for as much of a product as the registers hold.
struct Tile {
  int rows;     // 1 to kTileRows.
  int vectors;  // Columns, in vectors; at most one panel's width.
  int depth;
  const float* a;           // [rows, depth]
  ptrdiff_t a_stride;       // 0 if `a` is a strip: [depth, kTileRows].
  const float* b;           // A panel: [depth, panel_width], aligned.
  const float* addend;      // May be null, or `c`.
  ptrdiff_t addend_stride;  // 0 to add the same row to all.
  float* c;
  ptrdiff_t c_stride;
  Prefetch prefetch;
};

struct TileKernel {
  int lanes;
  int panel_width;  // Divides 4 * lanes.
  void (*multiply)(const Tile& tile);
  // Copies [depth, width] into panels of [depth, panel_width], the last padded with zeros.
  void (*pack_panels)(const float* source, ptrdiff_t stride, int depth, int width, float* panels,
                      size_t panel_stride);
};

// For the current SIMD target.
TileKernel GetTileKernel();

}  // namespace hearken::cpu
