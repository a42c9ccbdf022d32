#pragma once
#include <cstddef>
#include <memory>
#include <vector>

#include "matrix/batch-layout.h"
#include "matrix/cpu/workers.h"
#include "matrix/quantized-matrix.h"

namespace hearken::int8 {

// A layer's arrays, in the order of the model file: the matrices, and apart from them the vectors.
struct LayerWeights {
  std::vector<QuantizedMatrix> matrices;
  std::vector<float> vectors;
};

// The forward pass of a layer with 8-bit weights, on the CPU. Each frame of inputs has a scale of
// its own, so no result depends on the batch or on the number of threads. An op keeps the SIMD
// target that was current when it was made.
class Op {
 public:
  virtual ~Op() = default;

  // In floats: what Run must be given, and what it takes from each worker.
  virtual size_t SharedScratchSize(const BatchLayout& batch) const = 0;
  virtual size_t WorkerScratchSize(const BatchLayout& batch) const = 0;

  virtual void Run(cpu::Workers& workers, const BatchLayout& batch, ConstMatrixView input,
                   MatrixView output, float* scratch) const = 0;
};

// `memory` holds the packed weights. It has that many floats, and must outlive the op.
size_t PackedAffineSize(const LayerWeights& weights);
std::unique_ptr<Op> MakeAffine(const LayerWeights& weights, float* memory);

// The LSTM of matrix/ops.h, with one direction or two.
size_t PackedLstmSize(const LayerWeights& weights);
std::unique_ptr<Op> MakeLstm(const LayerWeights& weights, float* memory);

}  // namespace hearken::int8
