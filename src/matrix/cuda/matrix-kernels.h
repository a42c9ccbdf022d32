#pragma once
#include <cstdint>

#include "matrix/cuda/device-matrix.h"

// Each function queues kernels. Pointers are to device memory, and nothing is empty.
namespace hearken::cuda {

void QueueFill(cudaStream_t stream, DeviceMatrix target, float value);
void QueueRepeatRow(cudaStream_t stream, const float* row, DeviceMatrix target);
void QueueAddColumnSums(cudaStream_t stream, ConstDeviceMatrix values, float* sums);

void QueueActivate(cudaStream_t stream, Activation activation, ConstDeviceMatrix input,
                   DeviceMatrix output);
void QueueActivationGradient(cudaStream_t stream, Activation activation, ConstDeviceMatrix output,
                             DeviceMatrix grad);
void QueueDropout(cudaStream_t stream, const uint32_t* row_seeds, float probability,
                  DeviceMatrix values);
void QueueGatherRows(cudaStream_t stream, const int32_t* rows, ConstDeviceMatrix source, bool adds,
                     DeviceMatrix target);
void QueueConsistencyGradient(cudaStream_t stream, float weight, ConstDeviceMatrix logits,
                              DeviceMatrix grad);
void QueueArgmax(cudaStream_t stream, ConstDeviceMatrix values, int32_t* best);

// The result is sums[0]; the rest is scratch.
constexpr int kMostPartialSums = 512;
void QueueSumOfSquares(cudaStream_t stream, const float* values, int size, double* sums);

struct UpdateArrays {
  int size;
  float* weights;
  float* gradient;
  float* velocity;
  float* squares;
};
void QueueUpdate(cudaStream_t stream, const UpdateSettings& settings, const UpdateArrays& arrays);

}  // namespace hearken::cuda
