#pragma once
#include "matrix/cuda/device-matrix.h"

namespace hearken::cuda {

// Each function queues kernels. The matrices hold the gates one below the other, as in MuonArgs.

struct MuonArrays {
  int inputs;
  int cells;
  size_t direction_size;
  float* weights;
  float* gradient;
  float* velocity;
};

// Updates the velocity and makes x, of norm 1. The first column of `spare` is overwritten.
void QueueMuonDirection(cudaStream_t stream, const MuonSettings& settings, const MuonArrays& arrays,
                        DeviceMatrix x, DeviceMatrix spare);
// Turns the square of the Gram matrix, in `factor`, into that of a Newton-Schulz step.
void QueueMuonFactor(cudaStream_t stream, ConstDeviceMatrix gram, DeviceMatrix factor);
void QueueMuonStep(cudaStream_t stream, const MuonSettings& settings, const MuonArrays& arrays,
                   ConstDeviceMatrix x);

}  // namespace hearken::cuda
