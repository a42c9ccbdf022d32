#pragma once
#include <cstddef>

#include "matrix/ops.h"

namespace hearken::cpu {

// The element-wise part of an LSTM step, for one block of cells and several utterances. A block
// is one vector of cells, and its gates are four vectors side by side: candidate, input, forget,
// output. All arrays are aligned.
struct GateBlock {
  int rows;
  float* gates;        // Sums in, activations out; going backward, activations in, gradients out.
  float* saved_cells;  // Null in inference.
  ptrdiff_t reserve_stride;  // Between rows of those two.
  const float* peepholes;    // Three vectors: input, forget, output.
  CellDropout dropout;
  ptrdiff_t state_stride;  // Between rows of the rest.
  const float* mask;
  float* cells;   // The cell state, or its gradient, carried from step to step.
  float* hidden;  // The output: written going forward, and written again going backward.
};

struct GateGradientBlock {
  const float* hidden_grad;     // Rows state_stride apart.
  const float* previous_cells;  // Rows reserve_stride apart.
  int previous_rows;            // Later rows start their utterance here, from a zero state.
  float* sums;  // Seven vectors, added to: the gradients of four biases and three peepholes.
};

struct GateKernel {
  void (*forward)(const GateBlock& block);
  void (*backward)(const GateBlock& block, const GateGradientBlock& gradient);
};

// For the current SIMD target.
GateKernel GetGateKernel();

}  // namespace hearken::cpu
