#include "matrix/cuda/launch.h"
#include "matrix/cuda/probe.h"

namespace hearken::cuda {
namespace {

__global__ void ProbeKernel(int* answer, int value) { *answer = value; }

}  // namespace

cudaError_t Probe() {
  constexpr int kValue = 0x4EA24E;
  void* memory = nullptr;
  cudaError_t status = cudaMalloc(&memory, sizeof(int));
  if (status != cudaSuccess) return status;
  int answer = 0;
  status = TryLaunch(ProbeKernel, {dim3(1), dim3(1)}, nullptr, static_cast<int*>(memory), kValue);
  if (status == cudaSuccess) {
    status = cudaMemcpy(&answer, memory, sizeof(int), cudaMemcpyDeviceToHost);
  }
  cudaFree(memory);
  return status == cudaSuccess && answer != kValue ? cudaErrorLaunchFailure : status;
}

}  // namespace hearken::cuda
