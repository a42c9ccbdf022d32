#pragma once
#include <cstddef>

#include "matrix/ops.h"

namespace hearken::cpu {

// The element-wise part of an LSTM step, for one utterance. Arrays hold `cells` values, or several
// such runs.
struct GateRow {
  int cells;
  // Candidate, input, forget, output. Sums in, activations out; going backward, activations in,
  // gradients out.
  float* gates;
  float* saved_cells;      // Null in inference.
  const float* peepholes;  // Input, forget, output.
  CellDropout dropout;
  const float* mask;
  // The cell state, or its gradient, carried from step to step. It is padded to whole vectors.
  float* state;
  float* hidden;  // The output: written going forward, and written again going backward.
  // How far on the rows of the next step lie, in the reserve and in the arrays that are as wide
  // as the output. They are prefetched.
  ptrdiff_t reserve_ahead;
  ptrdiff_t output_ahead;
};

struct GateGradientRow {
  const float* output_grad;
  const float* recurrent_grad;  // Padded to whole vectors.
  const float* previous_cells;
  // Added to: for each vector of cells, seven for the gradients of four biases and three peepholes.
  float* sums;
};

struct GateKernel {
  int lanes;
  void (*forward)(const GateRow& row);
  void (*backward)(const GateRow& row, const GateGradientRow& gradient);
};

// For the current SIMD target.
GateKernel GetGateKernel();

}  // namespace hearken::cpu
