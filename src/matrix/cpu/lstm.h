#pragma once
#include "matrix/cpu/batch1-lstm-kernel.h"
#include "matrix/cpu/gate-kernel.h"
#include "matrix/cpu/gemm-engines.h"
#include "matrix/cpu/lstm-layout.h"

namespace hearken::cpu {

// The LSTM's passes. Everything that does not depend on the previous step is one large product;
// the time loops run side by side, one for each direction and group of utterances.
class LstmRunner {
 public:
  LstmRunner(const GemmEngines& engines, Workers& workers)
      : engines_(engines),
        gates_(GetGateKernel()),
        batch1_(GetBatch1LstmKernel()),
        workers_(workers) {}

  LstmLayout Layout(const LstmShape& shape, Pass pass) const {
    return {engines_, batch1_, shape, pass};
  }

  void Forward(const LstmArgs& args, MatrixView output);
  void Backward(const LstmArgs& args, const LstmGradientArgs& gradients);

  // In floats: an upper bound, with the workers' share.
  size_t ScratchSize(const LstmShape& shape, Pass pass, const BatchLayout& batch) const;
  void ReleaseScratch();

 private:
  int Groups(const LstmArgs& args) const;
  void RunBackwardProducts(const LstmArgs& args, const LstmGradientArgs& gradients,
                           ConstMatrixView previous_hidden) const;

  const GemmEngines& engines_;
  GateKernel gates_;
  Batch1LstmKernel batch1_;
  Workers& workers_;
  Scratch previous_hidden_;
  Scratch vector_grads_;
};

}  // namespace hearken::cpu
