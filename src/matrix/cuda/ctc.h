#pragma once
#include <vector>

#include "matrix/cuda/queue.h"
#include "matrix/cuda/resources.h"
#include "matrix/ops.h"

namespace hearken::cuda {

size_t CtcScratchBytes(const BatchLayout& batch, const Ragged<int32_t>& labels);

// Waits for the losses.
std::vector<float> CtcLoss(Queue& queue, Scratch& scratch, const CtcArgs& args);

}  // namespace hearken::cuda
