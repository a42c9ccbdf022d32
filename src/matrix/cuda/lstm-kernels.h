#pragma once
#include "matrix/cuda/device-matrix.h"

// One kernel does a whole step of an LSTM, in both directions: the recurrent product and the
// cells. Each block takes a tile of one direction's cells and utterances. H is the number of cells.
namespace hearken::cuda {

constexpr int kTileCells = 8;
// Utterances in a tile. The wide kind halves a grid that the card could not hold at once.
constexpr int kNarrowTile = 16;
constexpr int kWideTile = 32;
// The blocks of a step that a multiprocessor holds, by their registers and shared memory.
constexpr int kResidentStepBlocks = 2;
// Each cell has four biases and then three peepholes, in arrays of H.
constexpr int kCellParameters = 7;

// Rearranges each direction's U[4H, H], `direction_stride` apart, so that a tile's weights are
// contiguous. Cells past the last get zeros.
//   forward_tiles:  [directions, tiles, H, kTileCells, 4 gates]
//   backward_tiles: [directions, tiles, 4H, kTileCells], or null
void QueuePackRecurrent(cudaStream_t stream, const float* recurrent, size_t direction_stride,
                        int cells, int directions, float* forward_tiles, float* backward_tiles);

// The rows of the frame that one direction has reached.
struct LstmFrame {
  int first_row = 0;
  int utterances = 0;
};

struct LstmStep {
  int cells = 0;
  int directions = 0;
  int tile_utterances = kNarrowTile;
  LstmFrame first_direction;
  LstmFrame second_direction;

  const float* tiles = nullptr;            // Of the pass's own kind.
  const float* cell_parameters = nullptr;  // [directions, kCellParameters, H]
  CellDropout dropout = CellDropout::kNone;
  ConstDeviceMatrix mask;

  // [rows, directions, 4H]. Going forward, the input's share of each gate becomes the gate's value;
  // going backward, that becomes the gradient by the gate's input.
  DeviceMatrix gates;
  // [rows, directions, H]: the state that each frame started from. Null in inference.
  DeviceMatrix previous_cells;
  DeviceMatrix previous_hidden;

  // What steps pass on starts as zeros, which serve an utterance at whichever step it joins.
  // The factor of the product is [utterance tiles, directions, depth, tile_utterances]: the hidden
  // state (depth H) going forward, the gates' gradients (depth 4H) going backward.
  const float* factor = nullptr;
  float* next_factor = nullptr;
  float* carried_cells = nullptr;  // [utterances, directions, H]: the cells, or their gradient.
};

// For one direction: from LstmArgs::state to the first step's factor and the carried cells, and
// from those cells back.
void QueueResumeLstm(cudaStream_t stream, ConstDeviceMatrix state, int tile_utterances,
                     float* factor, float* carried_cells);
void QueueSaveCells(cudaStream_t stream, const float* carried_cells, DeviceMatrix cells);

void QueueLstmStep(cudaStream_t stream, const LstmStep& step, DeviceMatrix output);

// Adds each utterance's gradient by the cell parameters to
// sums[utterances, directions, kCellParameters, H].
void QueueLstmGradientStep(cudaStream_t stream, const LstmStep& step, ConstDeviceMatrix output_grad,
                           float* sums);

}  // namespace hearken::cuda
