#pragma once
#include "matrix/cpu/blas-gemm.h"
#include "matrix/cpu/tiled-gemm.h"

namespace hearken::cpu {

// Products in fp32 that go to OpenBLAS if they are large, and otherwise to our tiles. Weights are
// held once, packed for the tiles; OpenBLAS gets a plain copy of one block at a time.
class MixedGemm final : public TiledGemm {
 public:
  // Whether OpenBLAS is to multiply so many rows by a layer of that size.
  using Rule = bool (*)(int rows, int inputs, int outputs);

  MixedGemm(Workers& workers, Rule takes_blas)
      : TiledGemm(Precision::kFp32, workers), blas_(workers), takes_blas_(takes_blas) {}

  void Run(std::span<const Product> products,
           std::span<const TransposedProduct> transposed) const override;
  void ReleaseScratch() const override { plain_.Release(); }

 private:
  BlasGemm blas_;
  Rule takes_blas_;
  mutable Scratch plain_;
};

}  // namespace hearken::cpu
