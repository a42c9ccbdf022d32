#include "model/lstm/nnet.h"

#include <algorithm>
#include <limits>

#include "base/log.h"
#include "io/limits.h"

namespace hearken {

void DropoutSpec::Check() const {
  if (!(forward >= 0 && forward < 1 && recurrent >= 0 && recurrent < 1)) {
    throw Error("dropout factors must be at least 0 and below 1");
  }
  if (forward_step + forward_sequence != (forward > 0 ? 1 : 0)) {
    throw Error(
        "forward dropout above 0 needs exactly one of <ForwardTimeStepDropout> and "
        "<ForwardSequenceDropout> (net-change-model's --forwardstep and --forwardseq), and a "
        "factor of 0 neither");
  }
  if (rnn_drop + no_memory_loss > (recurrent > 0 ? 1 : 0)) {
    throw Error(
        "<RNNDrop> and <NoMemLossDropout> (net-change-model's --rnndrop and --nmldrop) exclude "
        "each other, and need recurrent dropout above 0");
  }
  if (drops_cells() && recurrent_step == recurrent_sequence) {
    throw Error(
        "recurrent dropout needs exactly one of <RecurrentTimeStepDropout> and "
        "<RecurrentSequenceDropout> (net-change-model's --recurrentstep and --recurrentseq)");
  }
  // Eesen trains such a model, so it is no error.
  if (!drops_cells() && (recurrent > 0 || recurrent_step || recurrent_sequence)) {
    LogWarning(
        "the recurrent dropout settings have no effect without <RNNDrop> or <NoMemLossDropout> "
        "(net-change-model's --rnndrop or --nmldrop)");
  }
}

LstmShape LayerSpec::lstm_shape() const {
  const int directions = type == LayerType::kBiLstm ? 2 : 1;
  return {input_dim, output_dim / directions, directions};
}

Activation LayerSpec::activation() const {
  if (type == LayerType::kSigmoid) return Activation::kSigmoid;
  if (type == LayerType::kTanh) return Activation::kTanh;
  HEARKEN_CHECK(type == LayerType::kSoftmax);
  return Activation::kSoftmax;
}

std::vector<ArrayShape> LayerSpec::Arrays() const {
  if (type == LayerType::kAffine) {
    return {{"weights", output_dim, input_dim, false, true}, {"bias", 1, output_dim, true, false}};
  }
  std::vector<ArrayShape> arrays;
  const LstmShape shape = lstm_shape();
  for (int direction = 0; is_lstm() && direction < shape.directions; ++direction) {
    const std::string prefix = direction == 0 ? "forward." : "backward.";
    arrays.push_back({prefix + "input_weights", 4 * shape.cells, input_dim, false, true});
    arrays.push_back({prefix + "recurrent_weights", 4 * shape.cells, shape.cells, false, false});
    arrays.push_back({prefix + "bias", 1, 4 * shape.cells, true, false});
    for (const char* gate : {"input", "forget", "output"}) {
      arrays.push_back({prefix + gate + "_peepholes", 1, shape.cells, true, false});
    }
  }
  return arrays;
}

size_t LayerSpec::ParameterCount() const {
  size_t count = 0;
  for (const ArrayShape& array : Arrays()) count += array.size();
  return count;
}

Chunking ChunkingOf(std::span<const LayerSpec> layers) {
  const auto first = std::ranges::find_if(layers, &LayerSpec::is_lstm);
  return first == layers.end() ? Chunking() : first->chunking;
}

void Nnet::CheckNext(const LayerSpec& layer) const {
  constexpr size_t kMostLayers = 1000;
  if (layers.size() == kMostLayers) RefuseExcess(kMostLayers, "layers");
  constexpr int kWidest = 1 << 22;
  for (const int dim : {layer.input_dim, layer.output_dim}) {
    if (dim < 1 || dim > kWidest) {
      throw Error("it has {} inputs and {} outputs, but both must be from 1 to {}", layer.input_dim,
                  layer.output_dim, kWidest);
    }
  }
  if (layer.type == LayerType::kBiLstm && layer.output_dim % 2 != 0) {
    throw Error("<CellDim> {} is odd, but it counts the cells of both directions",
                layer.output_dim);
  }
  if (layer.is_lstm() && std::ranges::any_of(layers, &LayerSpec::is_lstm) &&
      layer.chunking != ChunkingOf(layers)) {
    throw Error(
        "a network's LSTM layers must all be <StreamingBiLstm>, with the same <ChunkFrames> and "
        "<LookAhead>, or none");
  }
  if (!layer.is_trainable() && layer.input_dim != layer.output_dim) {
    throw Error("it has {} inputs and {} outputs, but this type needs the same number of each",
                layer.input_dim, layer.output_dim);
  }
  if (!layers.empty() && layer.input_dim != output_dim()) {
    throw Error("it has {} inputs, but the layer before it has {} outputs", layer.input_dim,
                output_dim());
  }
  const size_t total = parameters.size() + layer.ParameterCount();
  if (total > static_cast<size_t>(std::numeric_limits<int>::max())) {
    throw Error("it brings the network to {} parameters, more than 2^31; use smaller layers",
                total);
  }
}

void Nnet::AbsorbInputScales(std::span<const float> scales) {
  HEARKEN_CHECK(layers.front().is_trainable() && std::ssize(scales) == input_dim());
  float* values = parameters.data();
  for (const ArrayShape& array : layers.front().Arrays()) {
    for (size_t i = 0; array.reads_input && i < array.size(); ++i) {
      values[i] *= scales[i % scales.size()];
    }
    values += array.size();
  }
}

}  // namespace hearken
