#include "matrix/cuda/kernel-support.cuh"
#include "matrix/cuda/matrix-kernels.h"

namespace hearken::cuda {
namespace {

__global__ void FillKernel(DeviceMatrix target, float value) {
  ForEachValue(target, [&](int row, int col) { target.Row(row)[col] = value; });
}

__global__ void RepeatRowKernel(const float* source, DeviceMatrix target) {
  ForEachValue(target, [&](int row, int col) { target.Row(row)[col] = source[col]; });
}

// A block takes one memory sector's worth of columns, so that a narrow matrix has many blocks.
constexpr int kSumColumns = 8;
constexpr int kSumSlices = kBlockThreads / kSumColumns;

__global__ void AddColumnSumsKernel(ConstDeviceMatrix values, float* sums) {
  float* partial = SharedMemory<float>();
  const int col = blockIdx.x * kSumColumns + threadIdx.x % kSumColumns;
  float sum = 0;
  if (col < values.cols) {
#pragma unroll 8
    for (ptrdiff_t row = threadIdx.x / kSumColumns; row < values.rows; row += kSumSlices) {
      sum += values.Row(row)[col];
    }
  }
  partial[threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.x >= kSumColumns || col >= values.cols) return;
  for (int slice = 1; slice < kSumSlices; ++slice) {
    sum += partial[slice * kSumColumns + threadIdx.x];
  }
  sums[col] += sum;
}

__global__ void SquashKernel(Activation activation, ConstDeviceMatrix input, DeviceMatrix output) {
  ForEachValue(input, [&](int row, int col) {
    const float x = input.Row(row)[col];
    output.Row(row)[col] = activation == Activation::kSigmoid ? Sigmoid(x) : tanhf(x);
  });
}

__global__ void SoftmaxKernel(Activation activation, ConstDeviceMatrix input, DeviceMatrix output) {
  const ptrdiff_t row = RowOfWarp();
  if (row >= input.rows) return;
  const RowSoftmax softmax(input.Row(row), input.cols);
  for (int col = Lane(); col < input.cols; col += kWarp) {
    const float x = input.Row(row)[col];
    output.Row(row)[col] =
        activation == Activation::kSoftmax ? softmax.Probability(x) : softmax.LogProbability(x);
  }
}

__global__ void SquashGradientKernel(Activation activation, ConstDeviceMatrix output,
                                     DeviceMatrix grad) {
  ForEachValue(grad, [&](int row, int col) {
    const float y = output.Row(row)[col];
    grad.Row(row)[col] *= activation == Activation::kSigmoid ? SigmoidSlope(y) : TanhSlope(y);
  });
}

__global__ void DropoutKernel(const uint32_t* row_seeds, uint32_t threshold, float scale,
                              DeviceMatrix values) {
  ForEachValue(values, [&](int row, int col) {
    const uint32_t seed = row_seeds[row];
    if (seed != 0) values.Row(row)[col] *= DropoutDraw(seed, col) >= threshold ? scale : 0;
  });
}

__global__ void GatherKernel(const int32_t* rows, ConstDeviceMatrix source, bool adds,
                             DeviceMatrix target) {
  ForEachValue(target, [&](int row, int col) {
    const float value = rows[row] < 0 ? 0 : source.Row(rows[row])[col];
    target.Row(row)[col] = adds ? target.Row(row)[col] + value : value;
  });
}

__global__ void ConsistencyKernel(float weight, ConstDeviceMatrix logits, DeviceMatrix grad) {
  const ptrdiff_t row = RowOfWarp();
  if (row >= logits.rows) return;
  const float* own = logits.Row(row);
  const float* other = logits.Row(row ^ 1);
  const RowSoftmax own_softmax(own, logits.cols);
  const RowSoftmax other_softmax(other, logits.cols);
  for (int col = Lane(); col < logits.cols; col += kWarp)
    grad.Row(row)[col] +=
        weight * (own_softmax.Probability(own[col]) - other_softmax.Probability(other[col]));
}

__global__ void ArgmaxKernel(ConstDeviceMatrix values, int32_t* best) {
  const ptrdiff_t row = RowOfWarp();
  if (row >= values.rows) return;
  const float peak = RowMax(values.Row(row), values.cols);
  int col = Lane();
  while (col < values.cols && values.Row(row)[col] != peak) col += kWarp;
  col = WarpReduce(col, [](int a, int b) { return a < b ? a : b; });
  if (Lane() == 0) best[row] = col < values.cols ? col : 0;  // Nothing equals a row of NaNs.
}

__global__ void SumOfSquaresKernel(const float* values, int size, double* partial_sums) {
  float* warp_sums = SharedMemory<float>();
  float sum = 0;
  ForEachIndex(size, [&](size_t i) { sum += values[i] * values[i]; });
  sum = WarpSum(sum);
  if (Lane() == 0) warp_sums[threadIdx.x / kWarp] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  double total = 0;
  for (int warp = 0; warp < kBlockWarps; ++warp) total += warp_sums[warp];
  partial_sums[blockIdx.x] = total;
}

__global__ void TotalKernel(double* sums, int count) {
  double total = 0;
  for (int i = Lane(); i < count; i += kWarp) total += sums[i];
  total = WarpSum(total);
  if (Lane() == 0) sums[0] = total;
}

__global__ void UpdateKernel(UpdateSettings settings, UpdateArrays arrays) {
  const bool adam = settings.rule == UpdateRule::kAdamW;
  ForEachIndex(arrays.size, [&](size_t i) {
    const float g = arrays.gradient[i] * settings.gradient_scale;
    float v = settings.momentum * arrays.velocity[i] + (adam ? (1 - settings.momentum) * g : g);
    if (settings.limit > 0) v = fminf(fmaxf(v, -settings.limit), settings.limit);
    float step = v;
    if (settings.rule != UpdateRule::kSgd) {
      const float x = adam ? g : v;
      const float a = settings.square_decay * arrays.squares[i] + settings.square_gain * x * x;
      arrays.squares[i] = a;
      step = v / (adam ? sqrtf(a) + settings.epsilon : sqrtf(a + settings.epsilon));
    }
    arrays.weights[i] = settings.shrink * arrays.weights[i] - settings.rate * step;
    arrays.velocity[i] = v;
    arrays.gradient[i] = 0;
  });
}

}  // namespace

void QueueFill(cudaStream_t stream, DeviceMatrix target, float value) {
  Launch("filling a matrix", FillKernel, ShapeForValues(target.size()), stream, target, value);
}

void QueueRepeatRow(cudaStream_t stream, const float* row, DeviceMatrix target) {
  Launch("copying a bias", RepeatRowKernel, ShapeForValues(target.size()), stream, row, target);
}

void QueueAddColumnSums(cudaStream_t stream, ConstDeviceMatrix values, float* sums) {
  Launch("summing columns", AddColumnSumsKernel,
         {CountParts(values.cols, kSumColumns), kBlockThreads, kBlockThreads * sizeof(float)},
         stream, values, sums);
}

void QueueActivate(cudaStream_t stream, Activation activation, ConstDeviceMatrix input,
                   DeviceMatrix output) {
  if (activation == Activation::kSigmoid || activation == Activation::kTanh) {
    Launch("applying an activation", SquashKernel, ShapeForValues(input.size()), stream, activation,
           input, output);
  } else {
    Launch("applying a softmax", SoftmaxKernel, ShapeForRows(input.rows), stream, activation, input,
           output);
  }
}

void QueueActivationGradient(cudaStream_t stream, Activation activation, ConstDeviceMatrix output,
                             DeviceMatrix grad) {
  Launch("differentiating an activation", SquashGradientKernel, ShapeForValues(grad.size()), stream,
         activation, output, grad);
}

void QueueDropout(cudaStream_t stream, const uint32_t* row_seeds, float probability,
                  DeviceMatrix values) {
  Launch("applying dropout", DropoutKernel, ShapeForValues(values.size()), stream, row_seeds,
         static_cast<uint32_t>(probability * 0x1p24F), 1 / (1 - probability), values);
}

void QueueGatherRows(cudaStream_t stream, const int32_t* rows, ConstDeviceMatrix source, bool adds,
                     DeviceMatrix target) {
  Launch("gathering rows", GatherKernel, ShapeForValues(target.size()), stream, rows, source, adds,
         target);
}

void QueueConsistencyGradient(cudaStream_t stream, float weight, ConstDeviceMatrix logits,
                              DeviceMatrix grad) {
  Launch("comparing two views", ConsistencyKernel, ShapeForRows(logits.rows), stream, weight,
         logits, grad);
}

void QueueArgmax(cudaStream_t stream, ConstDeviceMatrix values, int32_t* best) {
  Launch("finding the best tokens", ArgmaxKernel, ShapeForRows(values.rows), stream, values, best);
}

void QueueSumOfSquares(cudaStream_t stream, const float* values, int size, double* sums) {
  LaunchShape shape = ShapeForValues(size, kMostPartialSums);
  shape.shared_bytes = kBlockWarps * sizeof(float);
  Launch("summing squares", SumOfSquaresKernel, shape, stream, values, size, sums);
  Launch("summing squares", TotalKernel, {1, kWarp}, stream, sums, static_cast<int>(shape.grid.x));
}

void QueueUpdate(cudaStream_t stream, const UpdateSettings& settings, const UpdateArrays& arrays) {
  Launch("updating the weights", UpdateKernel, ShapeForValues(arrays.size), stream, settings,
         arrays);
}

}  // namespace hearken::cuda
