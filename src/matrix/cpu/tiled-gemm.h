#pragma once
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "matrix/cpu/gemm.h"
#include "matrix/cpu/pack-kernel.h"
#include "matrix/cpu/tile-kernel.h"
#include "matrix/cpu/workers.h"

namespace hearken::cpu {

// Matrix products, blocked for the caches around the tile kernel: packed rows stay in level 2
// while a panel stays in level 1. Every sum is taken in one order, however the work is shared out.
class TiledGemm : public Gemm {
 public:
  // Keeps the current SIMD target.
  TiledGemm(Precision precision, Workers& workers);

  int panel_width() const { return pack_.panel_width; }

  size_t PanelsSize(int depth, int cols) const override;
  Panels Pack(ConstMatrixView b, float* panels) const override;
  Panels PackTransposeOf(ConstMatrixView b, float* panels) const override;
  void Run(std::span<const Product> products,
           std::span<const TransposedProduct> transposed) const override;
  size_t ScratchSize(std::span<const int> target_cols) const override;
  size_t StepRowsSize(int capacity, int depth) const override;
  void PackStepRow(const float* values, int row, const StepRows& rows) const override;
  void MultiplyStep(const StepRows& a, const Panels& b, bool add, bool backwards,
                    MatrixView c) const override;

 protected:
  // Only in fp32: calls `visit` with each block of the depth, and its rows of b as a plain matrix.
  void UnpackBlocks(const Panels& b, Scratch& scratch,
                    const std::function<void(Range depth, ConstMatrixView plain)>& visit) const;
  static size_t UnpackedSize(int cols) { return static_cast<size_t>(kMostWords) * cols; }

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
