#include "matrix/cuda/encoder-kernels.h"
#include "matrix/cuda/kernel-support.cuh"

namespace hearken::cuda {
namespace {

__device__ inline float Apply(Nonlinearity nonlinearity, float x) {
  constexpr float kRootOfHalf = 0.70710678F;
  if (nonlinearity == Nonlinearity::kRelu) return x < 0 ? 0 : x;
  if (nonlinearity == Nonlinearity::kGelu) return 0.5F * x * (1 + erff(kRootOfHalf * x));
  return nonlinearity == Nonlinearity::kSilu ? x * Sigmoid(x) : x;
}

__global__ void AddBiasKernel(ConstDeviceMatrix input, const float* bias, Nonlinearity nonlinearity,
                              DeviceMatrix output) {
  ForEachValue(output, [&](int row, int col) {
    output.Row(row)[col] = Apply(nonlinearity, input.Row(row)[col] + bias[col]);
  });
}

__global__ void AddKernel(ConstDeviceMatrix source, DeviceMatrix target) {
  ForEachValue(target, [&](int row, int col) { target.Row(row)[col] += source.Row(row)[col]; });
}

__global__ void UnfoldKernel(ConstDeviceMatrix source, DeviceMatrix target) {
  ForEachValue(target, [&](int row, int col) { target.Row(row)[col] = source.Row(row)[col]; });
}

__global__ void GluKernel(ConstDeviceMatrix input, DeviceMatrix output) {
  ForEachValue(output, [&](int row, int col) {
    output.Row(row)[col] = input.Row(row)[col] * Sigmoid(input.Row(row)[output.cols + col]);
  });
}

// Each lane reads and writes only its own columns.
__global__ void LayerNormKernel(LayerNormRows rows) {
  const ptrdiff_t row = RowOfWarp();
  if (row >= rows.values.rows) return;
  const int cols = rows.values.cols;
  float* values = rows.values.Row(row);
  float sum = 0;
  for (int col = Lane(); col < cols; col += kWarp) {
    if (rows.addend.data != nullptr) values[col] += rows.addend.Row(row)[col];
    sum += values[col];
  }
  const float mean = WarpSum(sum) / cols;
  float squares = 0;
  for (int col = Lane(); col < cols; col += kWarp)
    squares += (values[col] - mean) * (values[col] - mean);
  const float gain = 1 / sqrtf(WarpSum(squares) / cols + rows.epsilon);
  for (int col = Lane(); col < cols; col += kWarp) {
    const float scaled = (values[col] - mean) * gain * rows.parameters.Row(0)[col];
    rows.output.Row(row)[col] = Apply(rows.nonlinearity, scaled + rows.parameters.Row(1)[col]);
  }
}

__global__ void DepthwiseKernel(DepthwiseFrames frames) {
  const int channels = frames.parameters.cols;
  const bool has_one_channel = frames.input.cols == frames.input_bands;
  ForEachValue(frames.output, [&](int row, int col) {
    const int channel = col % channels;
    const int first_frame = row * frames.time.stride - frames.time.padding;
    const int first_band = col / channels * frames.frequency.stride - frames.frequency.padding;
    float sum = frames.parameters.Row(frames.parameters.rows - 1)[channel];
    for (int t = 0; t < frames.time.kernel; ++t) {
      const int frame = first_frame + t;
      if (frame < 0 || frame >= frames.input.rows) continue;
      for (int f = 0; f < frames.frequency.kernel; ++f) {
        const int band = first_band + f;
        if (band < 0 || band >= frames.input_bands) continue;
        sum += frames.parameters.Row(t * frames.frequency.kernel + f)[channel] *
               frames.input.Row(frame)[has_one_channel ? band : band * channels + channel];
      }
    }
    frames.output.Row(row)[col] = Apply(frames.nonlinearity, sum);
  });
}

__global__ void AttentionWeightsKernel(int queries, ConstDeviceMatrix by_distance,
                                       DeviceMatrix scores) {
  const ptrdiff_t row = RowOfWarp();
  if (row >= scores.rows) return;
  float* own = scores.Row(row);
  if (by_distance.data != nullptr) {
    const float* shifted = by_distance.Row(row) + (queries - 1 - row % queries);
    for (int col = Lane(); col < scores.cols; col += kWarp) own[col] += shifted[col];
  }
  const RowSoftmax softmax(own, scores.cols);
  for (int col = Lane(); col < scores.cols; col += kWarp) own[col] = softmax.Probability(own[col]);
}

}  // namespace

void QueueAddBias(cudaStream_t stream, ConstDeviceMatrix input, const float* bias,
                  Nonlinearity nonlinearity, DeviceMatrix output) {
  Launch("adding a bias", AddBiasKernel, ShapeForValues(output.size()), stream, input, bias,
         nonlinearity, output);
}

void QueueAdd(cudaStream_t stream, ConstDeviceMatrix source, DeviceMatrix target) {
  Launch("adding matrices", AddKernel, ShapeForValues(target.size()), stream, source, target);
}

void QueueUnfold(cudaStream_t stream, ConstDeviceMatrix source, DeviceMatrix target) {
  Launch("unfolding a convolution", UnfoldKernel, ShapeForValues(target.size()), stream, source,
         target);
}

void QueueGlu(cudaStream_t stream, ConstDeviceMatrix input, DeviceMatrix output) {
  Launch("applying a GLU", GluKernel, ShapeForValues(output.size()), stream, input, output);
}

void QueueLayerNorm(cudaStream_t stream, const LayerNormRows& rows) {
  Launch("normalising a layer", LayerNormKernel, ShapeForRows(rows.values.rows), stream, rows);
}

void QueueDepthwise(cudaStream_t stream, const DepthwiseFrames& frames) {
  Launch("convolving", DepthwiseKernel, ShapeForValues(frames.output.size()), stream, frames);
}

void QueueAttentionWeights(cudaStream_t stream, int queries, ConstDeviceMatrix by_distance,
                           DeviceMatrix scores) {
  Launch("weighing attention", AttentionWeightsKernel, ShapeForRows(scores.rows), stream, queries,
         by_distance, scores);
}

}  // namespace hearken::cuda
