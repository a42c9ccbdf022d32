#pragma once
#include "matrix/cuda/blas.h"
#include "matrix/cuda/resources.h"
#include "matrix/ops.h"

namespace hearken::cuda {

// The host's side of the LSTM: products over all frames at once, and one launch for each step.
class LstmRunner {
 public:
  LstmRunner(cudaStream_t stream, Blas& blas, int multiprocessors)
      : stream_(stream), blas_(blas), multiprocessors_(multiprocessors) {}

  static size_t PackedSize(const LstmShape& shape, Pass pass);
  static int ReserveWidth(const LstmShape& shape, Pass pass);
  static size_t ScratchBytes(const LstmShape& shape, Pass pass, const BatchLayout& batch);
  void ReleaseScratch() { scratch_.Release(); }

  void Pack(const LstmShape& shape, Pass pass, const float* parameters, float* packed);
  void Forward(const LstmArgs& args, DeviceView output);
  void Backward(const LstmArgs& args, const LstmGradientArgs& gradients);

 private:
  int TileUtterances(const LstmArgs& args) const;
  float* ZeroedScratch(const LstmArgs& args);

  cudaStream_t stream_;
  Blas& blas_;
  int multiprocessors_;
  Scratch scratch_;
};

}  // namespace hearken::cuda
