#pragma once
#include "matrix/cpu/gate-kernel.h"
#include "matrix/cpu/products.h"

namespace hearken::cpu {

// The LSTM's passes. Everything that does not depend on the previous step is one large product;
// the time loops run side by side, one for each direction and group of utterances.
class LstmRunner {
 public:
  LstmRunner(const TileKernel& tiles, Workers& workers)
      : tiles_(tiles), gates_(GetGateKernel()), workers_(workers) {}

  void Forward(const LstmArgs& args, MatrixView output);
  void Backward(const LstmArgs& args, const LstmGradientArgs& gradients);

  // In floats: an upper bound, with the workers' share.
  size_t ScratchSize(const LstmShape& shape, Pass pass, const BatchLayout& batch) const;
  void ReleaseScratch();

 private:
  int Groups(const LstmArgs& args) const;
  void AddWeightGradients(const LstmArgs& args, ConstMatrixView previous_hidden,
                          float* parameter_grad);

  TileKernel tiles_;
  GateKernel gates_;
  Workers& workers_;
  Scratch previous_hidden_;
  Scratch vector_grads_;
  Scratch weight_grads_;
};

}  // namespace hearken::cpu
