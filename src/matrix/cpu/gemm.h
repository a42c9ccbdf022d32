#pragma once
#include <span>
#include <vector>

#include "matrix/matrix.h"

namespace hearken::cpu {

// A right operand of [depth, cols], which only the Gemm that packed it can read.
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

// An engine for matrix products (GEMM) on a backend's threads.
class Gemm {
 public:
  virtual ~Gemm() = default;

  // Sizes are in floats, and fill whole cache lines.
  virtual size_t PanelsSize(int depth, int cols) const = 0;
  virtual Panels Pack(ConstMatrixView b, float* panels) const = 0;
  virtual Panels PackTransposeOf(ConstMatrixView b, float* panels) const = 0;

  // The products have equally many rows, and take effect in order. The transposed ones run
  // beside them.
  virtual void Run(std::span<const Product> products,
                   std::span<const TransposedProduct> transposed) const = 0;
  // What each worker needs for that, if a transposed product's targets have these widths.
  virtual size_t ScratchSize(std::span<const int> target_cols) const = 0;

  // Frees any memory that is not the workers'.
  virtual void ReleaseScratch() const {}

  // For the few rows of a time step, on the calling thread. The rows are packed one by one, as
  // they are made, into room for `capacity` of them.
  struct StepRows {
    float* data;
    int capacity;
    int depth;
  };
  virtual size_t StepRowsSize(int capacity, int depth) const = 0;
  virtual void PackStepRow(const float* values, int row, const StepRows& rows) const = 0;
  // c = a * b, or c += a * b. Weights that overflow the cache are best swept back and forth, so
  // that each step starts with the ones that the last step left there.
  virtual void MultiplyStep(const StepRows& a, const Panels& b, bool add, bool backwards,
                            MatrixView c) const = 0;
};

}  // namespace hearken::cpu
