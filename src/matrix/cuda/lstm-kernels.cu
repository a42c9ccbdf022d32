#include "matrix/cuda/kernel-support.cuh"
#include "matrix/cuda/lstm-kernels.h"

namespace hearken::cuda {
namespace {

enum Gate { kCandidate, kInput, kForget, kOutput, kGates };
enum Peephole { kInputPeephole = kGates, kForgetPeephole, kOutputPeephole };

// A step has too few outputs to occupy a GPU, so the block's threads also split the depth of the
// product into slices. Each thread sums 8 utterances by 4 columns over its slice, from three
// 16-byte loads for each 32 multiply-adds, and the slices meet in shared memory.
constexpr int kThreadRows = 8;
constexpr size_t kSharedBytes = kThreadRows * kBlockThreads * sizeof(float4);
static_assert(kResidentStepBlocks * kSharedBytes <= 64 << 10, "capability 7.5 has no more");

// Where a thread's sums for one of its rows meet, in float4s. Each of four neighbouring rows has
// the threads in another order, so that a warp which reads them finds them in different banks.
__device__ inline int PartialIndex(int thread_row, int thread) {
  return thread_row * kBlockThreads + (thread ^ 2 * (thread_row % 4));
}

__device__ inline void AddScaled(float4& sum, float scale, const float4& values) {
  sum.x += scale * values.x;
  sum.y += scale * values.y;
  sum.z += scale * values.z;
  sum.w += scale * values.w;
}

// The product of factor[depth, kTileUtterances], transposed, and weights[depth, 4 * kQuads]. The
// whole block constructs it, which starts the first loads, and then calls Compute.
template <int kTileUtterances, int kQuads>
class TileProduct {
 public:
  __device__ TileProduct(const float* factor, const float* weights, int depth) {
    const int slice = threadIdx.x / kSliceThreads;
    rows_ = reinterpret_cast<const float4*>(factor + slice * kTileUtterances) +
            threadIdx.x / kQuads % kRowGroups;
    cols_ = reinterpret_cast<const float4*>(weights) + slice * kQuads + threadIdx.x % kQuads;
    terms_left_ = (depth - slice + kSlices - 1) / kSlices;
#pragma unroll
    for (int n = 0; n < kTermsInFlight; ++n) {
      if (n < terms_left_) Fetch(terms_[n]);
    }
  }

  __device__ void Compute() {
    float4 sums[kThreadRows] = {};
    SumSlice(sums);
#pragma unroll
    for (int row = 0; row < kThreadRows; ++row) {
      SharedMemory<float4>()[PartialIndex(row, threadIdx.x)] = sums[row];
    }
    __syncthreads();
  }

  __device__ float4 Quad(int row, int quad) const {
    float4 sum = {};
#pragma unroll
    for (int slice = 0; slice < kSlices; ++slice) AddScaled(sum, 1, *Partial(row, quad, slice));
    return sum;
  }

  __device__ float Value(int row, int col) const {
    float sums[4] = {};
#pragma unroll
    for (int slice = 0; slice < kSlices; ++slice) {
      sums[slice % 4] += reinterpret_cast<const float*>(Partial(row, col / 4, slice))[col % 4];
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

 private:
  static constexpr int kRowGroups = kTileUtterances / kThreadRows;
  static constexpr int kSliceThreads = kQuads * kRowGroups;
  static constexpr int kSlices = kBlockThreads / kSliceThreads;
  // In float4s, from one of a slice's terms to its next.
  static constexpr int kRowsStride = kSlices * kTileUtterances / 4;
  static constexpr int kColsStride = kSlices * kQuads;
  // A multiprocessor has too few warps here to hide the L2 cache's latency, so each thread loads
  // this far ahead of its arithmetic.
  static constexpr int kTermsInFlight = 4;

  struct Term {
    float4 rows[2];
    float4 cols;
  };

  __device__ void Fetch(Term& term) {
    term = {{__ldg(rows_), __ldg(rows_ + kRowGroups)}, __ldg(cols_)};
    rows_ += kRowsStride;
    cols_ += kColsStride;
  }

  // The exit after each term also keeps the compiler from moving the loads to the loop's end.
  __device__ void SumSlice(float4 (&sums)[kThreadRows]) {
    if (terms_left_ == 0) return;
    while (true) {
#pragma unroll
      for (Term& term : terms_) {
#pragma unroll
        for (int half = 0; half < 2; ++half) {
          AddScaled(sums[4 * half], term.rows[half].x, term.cols);
          AddScaled(sums[4 * half + 1], term.rows[half].y, term.cols);
          AddScaled(sums[4 * half + 2], term.rows[half].z, term.cols);
          AddScaled(sums[4 * half + 3], term.rows[half].w, term.cols);
        }
        if (--terms_left_ == 0) return;
        if (terms_left_ >= kTermsInFlight) Fetch(term);
      }
    }
  }

  // Where a slice left four columns of an utterance's row.
  __device__ static const float4* Partial(int row, int quad, int slice) {
    const int group = row / 4 % kRowGroups;
    const int thread_row = row / (4 * kRowGroups) * 4 + row % 4;
    // The order changes only within eights, so most of this folds into the load's constant offset.
    const int first = slice * kSliceThreads;
    return SharedMemory<float4>() + first / 8 * 8 +
           PartialIndex(thread_row, first % 8 + group * kQuads + quad);
  }

  const float4* rows_;
  const float4* cols_;
  int terms_left_;
  Term terms_[kTermsInFlight] = {};
};

// The block's tile, and the one cell of one utterance that this thread updates if it is `live`.
struct Place {
  __device__ Place(const LstmStep& step, int tile_utterances) {
    const LstmFrame frame = blockIdx.z == 0 ? step.first_direction : step.second_direction;
    const int first_utterance = blockIdx.x * tile_utterances;
    tile_row = threadIdx.x / kTileCells;
    tile_cell = threadIdx.x % kTileCells;
    const int utterance = first_utterance + tile_row;
    cell = blockIdx.y * kTileCells + tile_cell;
    idle_block = first_utterance >= frame.utterances;
    live = tile_row < tile_utterances && utterance < frame.utterances && cell < step.cells;
    row = ptrdiff_t{frame.first_row} + utterance;
    col = blockIdx.z * step.cells + cell;
    sequence = static_cast<size_t>(utterance) * step.directions + blockIdx.z;
    factor_tile = size_t{blockIdx.x} * step.directions + blockIdx.z;
    weights = step.tiles +
              (size_t{blockIdx.z} * gridDim.y + blockIdx.y) * step.cells * kTileCells * kGates;
  }

  int tile_row;
  int tile_cell;
  int cell;
  bool idle_block;
  bool live;
  ptrdiff_t row;    // Among the batch's frames.
  int col;          // Among both directions' cells.
  size_t sequence;  // Among [utterances, directions].
  size_t factor_tile;
  const float* weights;
};

// What both passes read for a cell. They do so before the product's arithmetic, which hides the
// wait.
struct CellInputs {
  __device__ void Load(const LstmStep& step, const Place& place) {
    gate_slots = step.gates.Row(place.row) + blockIdx.z * kGates * step.cells + place.cell;
    carried_slot = step.carried_cells + place.sequence * step.cells + place.cell;
    const float* own = step.cell_parameters + blockIdx.z * kCellParameters * step.cells;
#pragma unroll
    for (int n = 0; n < kGates; ++n) gates[n] = gate_slots[n * step.cells];
#pragma unroll
    for (int n = 0; n < kCellParameters; ++n) parameters[n] = own[n * step.cells + place.cell];
    carried = *carried_slot;
    keep = step.dropout == CellDropout::kNone ? 1 : step.mask.Row(place.row)[place.col];
  }

  // The share of the old state that dropout leaves.
  __device__ float KeptState(const LstmStep& step) const {
    return step.dropout == CellDropout::kState ? keep : 1;
  }

  float* gate_slots;
  float* carried_slot;
  float gates[kGates];
  float parameters[kCellParameters];
  float carried;
  float keep;
};

template <int kTileUtterances>
__global__ void __launch_bounds__(kBlockThreads, kResidentStepBlocks)
    StepKernel(LstmStep step, DeviceMatrix output) {
  const Place place(step, kTileUtterances);
  if (place.idle_block) return;
  const bool training = step.previous_cells.data != nullptr;
  const size_t tile = place.factor_tile * step.cells * kTileUtterances;
  const size_t own_hidden = tile + place.cell * kTileUtterances + place.tile_row;
  TileProduct<kTileUtterances, kTileCells> product(step.factor + tile, place.weights, step.cells);
  CellInputs in = {};
  float previous_hidden = 0;
  if (place.live) {
    in.Load(step, place);
    previous_hidden = step.factor[own_hidden];
  }
  product.Compute();
  if (!place.live) return;

  const float4 recurrent = product.Quad(place.tile_row, place.tile_cell);
  const float* p = in.parameters;
  const float previous = in.carried;
  const float g = tanhf(in.gates[kCandidate] + recurrent.x + p[kCandidate]);
  const float i =
      Sigmoid(in.gates[kInput] + recurrent.y + p[kInput] + p[kInputPeephole] * previous);
  const float f =
      Sigmoid(in.gates[kForget] + recurrent.z + p[kForget] + p[kForgetPeephole] * previous);
  const float cell = in.KeptState(step) * f * previous + in.keep * i * g;
  const float o = Sigmoid(in.gates[kOutput] + recurrent.w + p[kOutput] + p[kOutputPeephole] * cell);
  const float hidden = o * tanhf(cell);

  *in.carried_slot = cell;
  step.next_factor[own_hidden] = hidden;
  output.Row(place.row)[place.col] = hidden;
  if (!training) return;
  const float gates[kGates] = {g, i, f, o};
#pragma unroll
  for (int n = 0; n < kGates; ++n) in.gate_slots[n * step.cells] = gates[n];
  step.previous_cells.Row(place.row)[place.col] = previous;
  step.previous_hidden.Row(place.row)[place.col] = previous_hidden;
}

template <int kTileUtterances>
__global__ void __launch_bounds__(kBlockThreads, kResidentStepBlocks)
    GradientStepKernel(LstmStep step, ConstDeviceMatrix output_grad, float* sums) {
  const Place place(step, kTileUtterances);
  if (place.idle_block) return;
  const size_t tile = place.factor_tile * kGates * step.cells * kTileUtterances;
  const size_t own_sums = place.sequence * kCellParameters * step.cells + place.cell;
  TileProduct<kTileUtterances, kTileCells / 4> product(step.factor + tile, place.weights,
                                                       kGates * step.cells);
  CellInputs in = {};
  float previous = 0;
  float d_hidden = 0;
  float totals[kCellParameters] = {};
  if (place.live) {
    in.Load(step, place);
    previous = step.previous_cells.Row(place.row)[place.col];
    d_hidden = output_grad.Row(place.row)[place.col];
#pragma unroll
    for (int n = 0; n < kCellParameters; ++n) totals[n] = sums[own_sums + n * step.cells];
  }
  product.Compute();
  if (!place.live) return;

  d_hidden += product.Value(place.tile_row, place.tile_cell);
  const float* p = in.parameters;
  const float g = in.gates[kCandidate];
  const float i = in.gates[kInput];
  const float f = in.gates[kForget];
  const float o = in.gates[kOutput];
  const float cell = in.KeptState(step) * f * previous + in.keep * i * g;
  const float squashed = tanhf(cell);
  const float d_o = d_hidden * squashed * SigmoidSlope(o);
  const float d_cell = in.carried + d_o * p[kOutputPeephole] + d_hidden * o * TanhSlope(squashed);
  const float d_update = d_cell * in.keep;
  const float d_state = d_cell * in.KeptState(step);
  const float d_g = d_update * i * TanhSlope(g);
  const float d_i = d_update * g * SigmoidSlope(i);
  const float d_f = d_state * previous * SigmoidSlope(f);

  *in.carried_slot = d_state * f + d_i * p[kInputPeephole] + d_f * p[kForgetPeephole];
  const float grads[kCellParameters] = {d_g,       d_i, d_f, d_o, d_i * previous, d_f * previous,
                                        d_o * cell};
#pragma unroll
  for (int n = 0; n < kGates; ++n) {
    in.gate_slots[n * step.cells] = grads[n];
    step.next_factor[tile + (n * step.cells + place.cell) * kTileUtterances + place.tile_row] =
        grads[n];
  }
#pragma unroll
  for (int n = 0; n < kCellParameters; ++n) sums[own_sums + n * step.cells] = totals[n] + grads[n];
}

// `count` is the size of one direction's tiles, and the grid's second axis is the direction.
__global__ void PackKernel(const float* recurrent, size_t direction_stride, size_t cells,
                           size_t count, float* forward_tiles, float* backward_tiles) {
  const float* u = recurrent + blockIdx.y * direction_stride;
  const size_t tile_size = cells * kTileCells * kGates;
  ForEachIndex(count, [&](size_t i) {
    const size_t first_cell = i / tile_size * kTileCells;
    const size_t within = i % tile_size;
    size_t cell = first_cell + within / kGates % kTileCells;
    forward_tiles[blockIdx.y * count + i] =
        cell < cells ? u[(within % kGates * cells + cell) * cells + within / (kTileCells * kGates)]
                     : 0;
    if (backward_tiles == nullptr) return;
    cell = first_cell + within % kTileCells;
    backward_tiles[blockIdx.y * count + i] =
        cell < cells ? u[within / kTileCells * cells + cell] : 0;
  });
}

__global__ void ResumeKernel(ConstDeviceMatrix state, size_t tile_utterances, float* factor,
                             float* carried_cells) {
  const size_t cells = state.cols / 2;
  ForEachIndex(state.rows * cells, [&](size_t i) {
    const size_t utterance = i / cells;
    const size_t cell = i % cells;
    const float* own = state.Row(static_cast<ptrdiff_t>(utterance));
    carried_cells[i] = own[cell];
    factor[(utterance / tile_utterances * cells + cell) * tile_utterances +
           utterance % tile_utterances] = own[cells + cell];
  });
}

__global__ void SaveCellsKernel(const float* carried_cells, DeviceMatrix cells) {
  ForEachValue(cells, [&](int row, int col) {
    cells.Row(row)[col] = carried_cells[static_cast<size_t>(row) * cells.cols + col];
  });
}

// Only the first axis may pass 65535 blocks. A layer has fewer than 2^31 weights, so its cells fit.
LaunchShape ShapeOfStep(const LstmStep& step) {
  const int utterances =
      std::max(step.first_direction.utterances, step.second_direction.utterances);
  return {dim3(CountParts(utterances, step.tile_utterances), CountParts(step.cells, kTileCells),
               step.directions),
          kBlockThreads, kSharedBytes};
}

}  // namespace

void QueuePackRecurrent(cudaStream_t stream, const float* recurrent, size_t direction_stride,
                        int cells, int directions, float* forward_tiles, float* backward_tiles) {
  const size_t count = size_t{CountParts(cells, kTileCells)} * cells * kTileCells * kGates;
  LaunchShape shape = ShapeForValues(count);
  shape.grid.y = directions;
  Launch("packing an LSTM's weights", PackKernel, shape, stream, recurrent, direction_stride,
         static_cast<size_t>(cells), count, forward_tiles, backward_tiles);
}

void QueueResumeLstm(cudaStream_t stream, ConstDeviceMatrix state, int tile_utterances,
                     float* factor, float* carried_cells) {
  Launch("resuming an LSTM", ResumeKernel, ShapeForValues(state.size() / 2), stream, state,
         static_cast<size_t>(tile_utterances), factor, carried_cells);
}

void QueueSaveCells(cudaStream_t stream, const float* carried_cells, DeviceMatrix cells) {
  Launch("saving an LSTM's cells", SaveCellsKernel, ShapeForValues(cells.size()), stream,
         carried_cells, cells);
}

void QueueLstmStep(cudaStream_t stream, const LstmStep& step, DeviceMatrix output) {
  Launch("running an LSTM",
         step.tile_utterances == kWideTile ? StepKernel<kWideTile> : StepKernel<kNarrowTile>,
         ShapeOfStep(step), stream, step, output);
}

void QueueLstmGradientStep(cudaStream_t stream, const LstmStep& step, ConstDeviceMatrix output_grad,
                           float* sums) {
  Launch("differentiating an LSTM",
         step.tile_utterances == kWideTile ? GradientStepKernel<kWideTile>
                                           : GradientStepKernel<kNarrowTile>,
         ShapeOfStep(step), stream, step, output_grad, sums);
}

}  // namespace hearken::cuda
