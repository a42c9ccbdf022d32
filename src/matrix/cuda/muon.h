#pragma once
#include "matrix/cuda/blas.h"

namespace hearken::cuda {

// Queues Backend::MuonUpdate.
void QueueMuonUpdate(cudaStream_t stream, Blas& blas, const MuonArgs& args);

}  // namespace hearken::cuda
