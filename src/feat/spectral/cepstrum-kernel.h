#pragma once
#include <span>

#include "matrix/matrix.h"

namespace hearken {

struct CepstrumArgs {
  ConstMatrixView log_mel;  // [frames, filters].
  // [coefficients, filters], applied to log_mel. With `predict` it is [order + 1, filters] and
  // gives an autocorrelation instead, from the filters' outputs to the power `compress_factor`;
  // the result is then the cepstrum of the all-pole model, after the log of its error.
  ConstMatrixView basis;
  bool predict;
  float compress_factor;
  std::span<const float> gains;  // One for each coefficient.
  MatrixView cepstra;            // [frames, coefficients]; overwritten.
};

void ComputeCepstra(const CepstrumArgs& args);

}  // namespace hearken
