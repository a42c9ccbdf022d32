#include "matrix/cuda/kernel-support.cuh"
#include "matrix/cuda/muon-kernels.h"

namespace hearken::cuda {
namespace {

// Of a place in x, among the layer's parameters.
__device__ size_t OffsetOf(const MuonArrays& arrays, ptrdiff_t row, int col) {
  const size_t gate_rows = size_t{4} * arrays.cells;
  const size_t cell = row % gate_rows;
  return row / gate_rows * arrays.direction_size +
         (col < arrays.inputs
              ? cell * arrays.inputs + col
              : gate_rows * arrays.inputs + cell * arrays.cells + col - arrays.inputs);
}

__global__ void MuonMomentumKernel(MuonSettings settings, MuonArrays arrays, DeviceMatrix x,
                                   DeviceMatrix squares) {
  const ptrdiff_t row = RowOfWarp();
  if (row >= x.rows) return;
  float sum = 0;
  for (int col = Lane(); col < x.cols; col += kWarp) {
    const size_t i = OffsetOf(arrays, row, col);
    const float scaled = settings.gradient_scale * arrays.gradient[i];
    const float velocity = settings.momentum * arrays.velocity[i] + scaled;
    const float value = scaled + settings.momentum * velocity;
    arrays.gradient[i] = 0;
    arrays.velocity[i] = velocity;
    x.Row(row)[col] = value;
    sum += value * value;
  }
  sum = WarpSum(sum);
  if (Lane() == 0) squares.Row(row)[0] = sum;
}

__global__ void MuonNormKernel(int cells, DeviceMatrix x, DeviceMatrix squares) {
  const ptrdiff_t row = RowOfWarp();
  if (row >= x.rows) return;
  float sum = 0;
  for (int i = Lane(); i < cells; i += kWarp) sum += squares.Row(row / cells * cells + i)[0];
  const float scale = 1 / sqrtf(WarpSum(sum) + MuonSettings::kLeastSquares);
  for (int col = Lane(); col < x.cols; col += kWarp) x.Row(row)[col] *= scale;
}

__global__ void MuonFactorKernel(ConstDeviceMatrix gram, DeviceMatrix factor) {
  ForEachValue(factor, [&](int row, int col) {
    float& value = factor.Row(row)[col];
    value = MuonSettings::kQuintic * value + MuonSettings::kCubic * gram.Row(row)[col];
    if (row % factor.cols == col) value += MuonSettings::kLinear;
  });
}

__global__ void MuonStepKernel(MuonSettings settings, MuonArrays arrays, ConstDeviceMatrix x) {
  ForEachValue(x, [&](int row, int col) {
    float& weight = arrays.weights[OffsetOf(arrays, row, col)];
    weight = settings.shrink * weight - settings.rate * x.Row(row)[col];
  });
}

}  // namespace

void QueueMuonDirection(cudaStream_t stream, const MuonSettings& settings, const MuonArrays& arrays,
                        DeviceMatrix x, DeviceMatrix spare) {
  Launch("updating Muon's momentum", MuonMomentumKernel, ShapeForRows(x.rows), stream, settings,
         arrays, x, spare);
  Launch("scaling Muon's momentum", MuonNormKernel, ShapeForRows(x.rows), stream, arrays.cells, x,
         spare);
}

void QueueMuonFactor(cudaStream_t stream, ConstDeviceMatrix gram, DeviceMatrix factor) {
  Launch("orthogonalising Muon's momentum", MuonFactorKernel, ShapeForValues(factor.size()), stream,
         gram, factor);
}

void QueueMuonStep(cudaStream_t stream, const MuonSettings& settings, const MuonArrays& arrays,
                   ConstDeviceMatrix x) {
  Launch("updating the weights", MuonStepKernel, ShapeForValues(x.size()), stream, settings, arrays,
         x);
}

}  // namespace hearken::cuda
