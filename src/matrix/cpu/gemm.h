#pragma once
#include <cstddef>
#include <span>
#include <vector>

#include "matrix/cpu/pack-kernel.h"
#include "matrix/cpu/tile-kernel.h"
#include "matrix/cpu/workers.h"

namespace hearken::cpu {

// A packed right operand of [depth, cols]: panel after panel, each with all its blocks of depth.
struct Panels {
  const float* data;
  int depth;
  int cols;
};

// c = a * b + addend. The addend is empty, or one row for all, or c itself.
struct Product {
  ConstMatrixView a;
  Panels b;
  ConstMatrixView addend;
  MatrixView c;
};

// c += a' * b for each of several b, all with the many rows of a.
struct TransposedProduct {
  struct Target {
    ConstMatrixView b;
    MatrixView c;
  };
  ConstMatrixView a;
  std::vector<Target> targets;
};

// Matrix products, blocked for the caches around the tile kernel: packed rows stay in level 2
// while a panel stays in level 1. Every sum is taken in one order, however the work is shared out.
class Gemm {
 public:
  // Keeps the current SIMD target.
  Gemm(Arithmetic arithmetic, Workers& workers);

  // Sizes are in floats, and fill whole cache lines.
  size_t PanelsSize(int depth, int cols) const;
  Panels Pack(ConstMatrixView b, float* panels) const;
  Panels PackTransposeOf(ConstMatrixView b, float* panels) const;

  // The products have equally many rows, and take effect in order. The transposed ones run
  // beside them.
  void Run(std::span<const Product> products,
           std::span<const TransposedProduct> transposed = {}) const;
  // What each worker needs for that, if a transposed product's targets have these widths.
  size_t ScratchSize(std::span<const int> target_cols) const;

  // For the few rows of a time step, on the calling thread. The rows are packed one by one, as
  // they are made, into room for `capacity` of them.
  struct StepRows {
    float* data;
    int capacity;
    int depth;
  };
  size_t StepRowsSize(int capacity, int depth) const;
  void PackStepRow(const float* values, int row, const StepRows& rows) const;
  // c = a * b, or c += a * b. Weights that overflow the cache are best swept back and forth, so
  // that each step starts with the ones that the last step left there.
  void MultiplyStep(const StepRows& a, const Panels& b, bool add, bool backwards,
                    MatrixView c) const;

 private:
  class Blocks;
  int BlockRows(const Blocks& blocks) const;
  void RunRows(std::span<const Product> products, Range rows, Scratch& scratch) const;
  void RunTransposed(const TransposedProduct& product, Range cols, Scratch& scratch) const;
  void Sweep(PanelProduct product) const;

  PackKernel pack_;
  TileKernel tiles_;
  Workers& workers_;
};

}  // namespace hearken::cpu
