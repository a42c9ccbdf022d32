#pragma once
#include <cstddef>

#include "matrix/cpu/memory.h"
#include "matrix/precision.h"

namespace hearken::cpu {

// Draws a matrix towards the cache a few lines at a time, while other work goes on.
class Lookahead {
 public:
  Lookahead() = default;
  // To be done in that many calls of Step.
  Lookahead(ConstMatrixView region, int steps)
      : region_(region),
        lines_in_step_(DivideUp(region.rows() * DivideUp(region.cols(), kLineFloats), steps)) {}

  void Step() {
    for (int n = 0; n < lines_in_step_ && row_ < region_.rows(); ++n) {
      __builtin_prefetch(&region_(row_, col_), 0, 2);
      col_ += kLineFloats;
      if (col_ >= region_.cols()) {
        col_ = 0;
        ++row_;
      }
    }
  }

 private:
  ConstMatrixView region_;
  int lines_in_step_ = 0;
  int row_ = 0;
  int col_ = 0;
};

// c = addend + a * b for one block of the depth, packed as pack-kernel.h says.
struct PanelProduct {
  int rows;
  int cols;  // At most TileKernel::span(rows).
  int words;
  const float* a;
  const float* b;
  ptrdiff_t panel_stride;
  const float* addend;      // May be null, or `c`.
  ptrdiff_t addend_stride;  // 0 to add the same row to all.
  float* c;
  ptrdiff_t c_stride;
  const float* next_b;   // A panel to prefetch, or null.
  Lookahead* lookahead;  // Stepped once for each tile.
};

// Works down a panel in tiles, each as large as the registers hold. A result depends on its own
// row and column alone, to the last bit.
struct TileKernel {
  int tile_rows;
  // The columns to give it at once: a panel, or several if so few rows would leave the
  // multipliers waiting for their own results.
  int (*span)(int rows);
  void (*multiply)(const PanelProduct& product);
};

// For the current SIMD target.
TileKernel GetTileKernel(Precision precision);

}  // namespace hearken::cpu
