#pragma once
#include <cuda_runtime_api.h>

namespace hearken::cuda {

// Runs a kernel on the current device and reads its answer back. It is compiled like every other
// kernel, so they can run if it can.
cudaError_t Probe();

}  // namespace hearken::cuda
