#pragma once
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "matrix/ops.h"
#include "model/chunking.h"

namespace hearken {

enum class LayerType { kAffine, kLstm, kBiLstm, kSoftmax, kSigmoid, kTanh };

// Eesen's dropout fields. "Forward" masks the layer's output and "recurrent" its cells; a step
// mask is drawn for each frame, and a sequence mask once for each utterance.
struct DropoutSpec {
  float forward = 0;
  bool forward_step = false;
  bool forward_sequence = false;
  bool recurrent_step = false;
  bool recurrent_sequence = false;
  bool rnn_drop = false;        // CellDropout::kState
  bool no_memory_loss = false;  // CellDropout::kUpdate
  float recurrent = 0;
  bool twiddle = false;  // Toss a coin between forward and recurrent dropout.

  bool drops_cells() const { return rnn_drop || no_memory_loss; }

  // Throws if the fields contradict each other. Only training minds that.
  void Check() const;
  bool operator==(const DropoutSpec&) const = default;
};

// One of a layer's weight arrays, in the order of the model file.
struct ArrayShape {
  std::string name;  // Within its layer.
  int rows;
  int cols;
  bool is_vector;
  bool reads_input;  // It has a column for each of the layer's inputs.
  size_t size() const { return static_cast<size_t>(rows) * cols; }
};

struct LayerSpec {
  LayerType type = LayerType::kAffine;
  int input_dim = 0;
  int output_dim = 0;  // Of both directions together.
  // Whether the marker ends in "Parallel". Eesen needs that to train in batches; we only keep it.
  bool parallel = false;
  float learn_rate_coef = 1;
  float max_grad = 0;
  DropoutSpec dropout = {};
  bool has_accumulators = false;
  Chunking chunking = {};  // Of a latency-controlled BiLSTM.

  bool is_lstm() const { return type == LayerType::kLstm || type == LayerType::kBiLstm; }
  bool is_trainable() const { return is_lstm() || type == LayerType::kAffine; }
  LstmShape lstm_shape() const;
  Activation activation() const;  // Of a layer that is not trainable.
  std::vector<ArrayShape> Arrays() const;
  size_t ParameterCount() const;
  bool operator==(const LayerSpec&) const = default;
};

// That of a network's LSTM layers, which all have the same.
Chunking ChunkingOf(std::span<const LayerSpec> layers);

// A network's description and weights, in host memory.
struct Nnet {
  std::vector<LayerSpec> layers;
  std::vector<float> parameters;  // Each layer's arrays, one after another.
  // Adagrad's or RMSProp's sums of squares: shaped like the parameters, or empty.
  std::vector<float> accumulators;

  int input_dim() const { return layers.front().input_dim; }
  int output_dim() const { return layers.back().output_dim; }

  // Throws unless `layer` has usable sizes and can follow the present layers.
  void CheckNext(const LayerSpec& layer) const;

  // Makes the model give for an input x what it used to give for x * scales. The first layer
  // must be trainable.
  void AbsorbInputScales(std::span<const float> scales);

  bool operator==(const Nnet&) const = default;
};

}  // namespace hearken
