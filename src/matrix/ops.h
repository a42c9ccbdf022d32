#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/ragged.h"
#include "matrix/batch-layout.h"
#include "matrix/matrix.h"
#include "matrix/op-settings.h"
#include "matrix/precision.h"
#include "matrix/tensor.h"

// The arguments of the Backend's ops. Each op does a whole batch. Parameters and their gradients
// are single rows, laid out as in a model file; gradients are added to, never overwritten.
namespace hearken {

using DeviceView = BasicView<float, Memory::kDevice>;
using ConstDeviceView = BasicView<const float, Memory::kDevice>;

// output = input * W' + b. Parameters are W[outputs, inputs], then b[outputs].
struct LinearShape {
  int inputs = 0;
  int outputs = 0;
  Precision precision = Precision::kFp32;  // That, or the backend's.

  size_t parameter_count() const { return (inputs + size_t{1}) * outputs; }
};

struct LinearWeights {
  WeightMatrix matrix;
  std::span<const float> bias;
};

struct LinearArgs {
  LinearShape shape;
  ConstDeviceView packed;  // From PackLinear.
  ConstDeviceView input;   // [rows, inputs]
  DeviceView output;       // [rows, outputs]
};

struct LinearGradientArgs {
  ConstDeviceView parameters;
  ConstDeviceView input;
  ConstDeviceView output_grad;
  DeviceView input_grad;  // Overwritten; empty if it is not wanted.
  DeviceView parameter_grad;
};

// A peephole LSTM (Gers, Schraudolph and Schmidhuber, 2002). With H cells, each direction has
// the parameters W[4H, inputs], U[4H, H], b[4H] and the input, forget and output peepholes, [H]
// each. The 4H rows are the candidate, input, forget and output gates. A second direction runs
// from the last frame to the first, and fills the second half of each output row.
struct LstmShape {
  int inputs = 0;
  int cells = 0;
  int directions = 1;

  int outputs() const { return directions * cells; }
  // Where each array starts among one direction's parameters.
  size_t recurrent_offset() const { return size_t{4} * cells * inputs; }
  size_t bias_offset() const { return recurrent_offset() + size_t{4} * cells * cells; }
  size_t peephole_offset() const { return bias_offset() + size_t{4} * cells; }
  size_t direction_size() const { return peephole_offset() + size_t{3} * cells; }
  size_t parameter_count() const { return directions * direction_size(); }
};

// Those of one direction.
struct LstmWeights {
  WeightMatrix input;
  WeightMatrix recurrent;
  std::span<const float> bias;
  std::array<std::span<const float>, 3> peepholes;
};

enum class Pass { kInference, kTraining };

// What the forward and backward passes of an LSTM have in common.
struct LstmArgs {
  LstmShape shape;
  Pass pass;
  const BatchLayout& batch;
  ConstDeviceView packed;  // From PackLstm, for the same pass.
  ConstDeviceView input;   // [batch.rows(), inputs]
  // [batch.rows(), LstmReserveWidth()]: written going forward, and used up going backward.
  DeviceView reserve;
  CellDropout dropout = CellDropout::kNone;
  ConstDeviceView mask = {};  // [batch.rows(), outputs], unless dropout is kNone.
  // Only for inference in one direction, or else empty: [batch.size(), 2 * cells]. An utterance
  // starts from its row, the cells and then the output, and leaves there what it ends with. With
  // our own matrix products, its results are then the same in any batch, to the last bit.
  DeviceView state = {};
};

struct LstmGradientArgs {
  ConstDeviceView output_grad;
  DeviceView input_grad;  // Overwritten; empty if it is not wanted.
  DeviceView parameter_grad;
};

// Zeroes each value with the given probability and scales up the rest. The mask is a function of
// the row's seed and the column alone (see DropoutDraw), so applying it again to the gradient is
// the backward pass.
struct DropoutArgs {
  std::span<const uint32_t> row_seeds;  // A seed of 0 leaves its row as it is.
  float probability;
  DeviceView values;
};

// Row i of the target becomes row rows[i] of the source, or zeros where that is -1.
struct GatherArgs {
  std::span<const int32_t> rows;
  ConstDeviceView source;
  DeviceView target;
  bool adds = false;  // To what the target holds.
};

// The loss of each utterance, in nats (Graves et al., 2006). One with no alignment gets infinity
// and one with a NaN logit gets NaN; either has a zero gradient.
struct CtcArgs {
  const BatchLayout& batch;
  const Ragged<int32_t>& labels;  // One row for each utterance, no blanks.
  ConstDeviceView logits;         // [batch.rows(), tokens]; token 0 is the blank.
  DeviceView logit_grad;          // Same shape; overwritten. Empty if it is not wanted.
};

// Rows of equal length.
struct UpdateArgs {
  UpdateSettings settings;
  DeviceView weights;
  DeviceView gradient;  // Zeroed, ready for the next batch.
  DeviceView velocity;
  DeviceView squares;  // May be empty for SGD.
};

// Rows 2i and 2i + 1 are two views of one frame. Adds to each the gradient of `weight` times the
// Kullback-Leibler divergence from the other's softmax, which is held fixed (Yao and others,
// "CR-CTC", 2025).
struct ConsistencyArgs {
  float weight;
  ConstDeviceView logits;
  DeviceView logit_grad;
};

// Updates an LSTM's W and U, and clears their gradient; its biases and peepholes are left alone.
// Each gate of each direction is one matrix [W U] of [cells, inputs + cells]. For it,
//   velocity = momentum * velocity + gradient, x = gradient + momentum * velocity,
// x is divided by its Frobenius norm and goes through the steps, and
//   weights = shrink * weights - rate * x.
struct MuonArgs {
  MuonSettings settings;
  LstmShape shape;
  // Each is one row, laid out as the layer's parameters.
  DeviceView weights;
  DeviceView gradient;
  DeviceView velocity;
  DeviceView workspace;  // [WorkspaceRows(shape), WorkspaceCols(shape)]

  // Room for two matrices like x and two like x x', for each gate.
  static int WorkspaceRows(const LstmShape& shape) { return 4 * shape.outputs(); }
  static int WorkspaceCols(const LstmShape& shape) { return 2 * shape.inputs + 4 * shape.cells; }
  struct Buffers {
    DeviceView x, next_x, gram, factor;
  };
  Buffers SplitWorkspace() const {
    const int width = shape.inputs + shape.cells;
    return {workspace.Cols(0, width), workspace.Cols(width, width),
            workspace.Cols(2 * width, shape.cells),
            workspace.Cols(2 * width + shape.cells, shape.cells)};
  }
};

}  // namespace hearken
