#pragma once
#include <cstddef>

#include "matrix/cpu/gate-kernel.h"
#include "matrix/cpu/memory.h"

namespace hearken::cpu {

// An LSTM step for one utterance alone, whose time goes on fetching the recurrent weights. It
// fetches half of them, and uses each for two steps.
//
// A step makes its output one vector of cells at a time. The weights from the cells that are
// already made can then be applied to both the previous output and the new one, and the second
// sum is carried to the next step. That step goes through the cells in the opposite order, so it
// needs just the other triangle of the matrix.
struct Batch1LstmKernel {
  int lanes;
  // From [4 * cells, cells] to the two triangles, each with the diagonal.
  void (*pack)(const float* weights, int cells, float* packed);
  // `carried` has 4 * cells values, padded to whole vectors; it is zero before the first step.
  // `rising` alternates.
  void (*step)(const GateRow& row, const float* packed, const float* previous_hidden,
               float* carried, bool rising);
};

inline size_t Batch1WeightsSize(int cells, int lanes) {
  const size_t padded = RoundUp(cells, lanes);
  return 2 * RoundUp<size_t>(2 * padded * (padded + lanes), kLineFloats);
}

// For the current SIMD target.
Batch1LstmKernel GetBatch1LstmKernel();

}  // namespace hearken::cpu
