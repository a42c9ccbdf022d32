#pragma once
#include "matrix/cuda/device-matrix.h"

// The kernels of EncoderOps, which describes the arguments. Each function queues one.
namespace hearken::cuda {

// output = f(input + bias), which may be in place. `bias` is one row.
void QueueAddBias(cudaStream_t stream, ConstDeviceMatrix input, const float* bias,
                  Nonlinearity nonlinearity, DeviceMatrix output);
void QueueAdd(cudaStream_t stream, ConstDeviceMatrix source, DeviceMatrix target);
// The source's rows may overlap.
void QueueUnfold(cudaStream_t stream, ConstDeviceMatrix source, DeviceMatrix target);
void QueueGlu(cudaStream_t stream, ConstDeviceMatrix input, DeviceMatrix output);

struct LayerNormRows {
  ConstDeviceMatrix parameters;
  float epsilon;
  DeviceMatrix values;
  ConstDeviceMatrix addend;
  DeviceMatrix output;
  Nonlinearity nonlinearity;
};
void QueueLayerNorm(cudaStream_t stream, const LayerNormRows& rows);

struct DepthwiseFrames {
  ConvolutionAxis time;
  ConvolutionAxis frequency;
  int input_bands;
  ConstDeviceMatrix parameters;
  ConstDeviceMatrix input;
  DeviceMatrix output;
  Nonlinearity nonlinearity;
};
void QueueDepthwise(cudaStream_t stream, const DepthwiseFrames& frames);

// The softmax of `scores`, [heads * queries, keys], in place. Unless `by_distance` is null, the
// score of query i for key j first gains column queries - 1 - i + j of its row there.
void QueueAttentionWeights(cudaStream_t stream, int queries, ConstDeviceMatrix by_distance,
                           DeviceMatrix scores);

}  // namespace hearken::cuda
