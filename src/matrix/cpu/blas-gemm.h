#pragma once
#include "matrix/cpu/gemm.h"
#include "matrix/cpu/workers.h"

namespace hearken::cpu {

// Matrix products in fp32 by OpenBLAS. Operands stay plain row-major matrices.
class BlasGemm final : public Gemm {
 public:
  explicit BlasGemm(Workers& workers) : workers_(workers) {}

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

 private:
  Workers& workers_;
};

}  // namespace hearken::cpu
