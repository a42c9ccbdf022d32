#pragma once
#include <cstdint>

#include "matrix/cuda/device-matrix.h"

namespace hearken::cuda {

// An utterance with L labels has 2L + 1 states: blanks at the even ones, labels at the odd.
struct CtcUtterance {
  size_t first_score;  // Where its [frames, states] start in each trellis.
  size_t first_label;
  int frames;
  int labels;
};

// The places of each token in a transcript form a list, so that one thread can sum them in order.
struct CtcLabel {
  int32_t token;
  int32_t next_place;  // -1 at the last.
  int32_t starts_list;
};

// Pointers are to device memory.
struct CtcProblem {
  int utterance_count;
  int steps;
  int most_labels;
  const int* step_offsets;  // BatchLayout::offsets()
  const CtcUtterance* utterances;
  const CtcLabel* labels;
  ConstDeviceMatrix logits;
  DeviceMatrix logit_grad;  // Null if it is not wanted, and then so is `backward`.
  // The log probability of reaching each state, and of finishing from it. Both count the state's
  // own frame.
  double* forward;
  double* backward;
  float* losses;
};

void QueueCtc(cudaStream_t stream, const CtcProblem& problem);

}  // namespace hearken::cuda
