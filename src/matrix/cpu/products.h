#pragma once
#include <span>

#include "matrix/cpu/tile-kernel.h"
#include "matrix/cpu/workers.h"

// The LSTM's matrix products, blocked for the caches around the tile kernel. Every sum is taken
// in one order, however the work is shared out.
namespace hearken::cpu {

// A [depth, cols] matrix stored as panels of [depth, panel_width], one after another.
struct Panels {
  const float* data;
  int depth;
  int cols;
};

inline size_t PanelsSize(const TileKernel& kernel, int depth, int cols) {
  return static_cast<size_t>(depth) * RoundUp(cols, kernel.panel_width);
}

// c = a * b, plus `bias` in each row unless that is null.
void Multiply(const TileKernel& kernel, Workers& workers, ConstMatrixView a, const Panels& b,
              const float* bias, MatrixView c);

// c += a * b for the few rows of one time step, and one panel of b. `c` starts at the panel's
// first column and has whole vectors. Panel `next` is prefetched.
void AddPanelProduct(const TileKernel& kernel, ConstMatrixView a, const Panels& b, int panel,
                     int next, float* c, ptrdiff_t c_stride);

// c = a' * b, where a and b have many rows. `c` has room for a.cols() rounded up to whole tiles
// and b.cols() rounded up to whole vectors. Up to kTileRows values past a row of `a` are read.
struct TransposedProduct {
  ConstMatrixView a;
  ConstMatrixView b;
  MatrixView c;
};
void MultiplyTransposed(const TileKernel& kernel, Workers& workers,
                        std::span<const TransposedProduct> products);
// The floats that each worker needs for that, when b has up to `cols` columns.
size_t TransposedScratchSize(const TileKernel& kernel, int cols);

}  // namespace hearken::cpu
