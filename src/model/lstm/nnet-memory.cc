#include "model/lstm/nnet-memory.h"

#include <algorithm>
#include <cstddef>

#include "model/weight-room.h"

namespace hearken {
namespace {

size_t PackedFloats(const LayerSpec& layer, Pass pass, const Backend& backend) {
  if (!layer.is_trainable()) return 0;
  if (!layer.is_lstm())
    return backend.PackedLinearSize({layer.input_dim, layer.output_dim, backend.precision()});
  const LstmShape shape = layer.lstm_shape();
  // A streaming layer packs each direction by itself.
  return layer.chunking.streams() ? 2 * backend.PackedLstmSize({shape.inputs, shape.cells, 1}, pass)
                                  : backend.PackedLstmSize(shape, pass);
}

}  // namespace

void RequireRoomToRun(std::span<const LayerSpec> layers, const Backend& backend) {
  size_t packed = 0;
  size_t peak = 0;
  for (const LayerSpec& layer : layers) {
    packed += PackedFloats(layer, Pass::kInference, backend);
    // While a layer is packed, the device holds its floats too.
    const size_t staged = backend.precision() == Precision::kInt8 ? 0 : layer.ParameterCount();
    peak = std::max(peak, packed + staged);
  }
  RequireRoomForWeights(backend, sizeof(float) * peak);
}

void RequireRoomToValidate(std::span<const LayerSpec> layers, const Backend& backend) {
  size_t floats = 0;
  for (const LayerSpec& layer : layers)
    floats += layer.ParameterCount() + PackedFloats(layer, Pass::kInference, backend);
  RequireRoomForWeights(backend, sizeof(float) * floats);
}

void RequireRoomToTrain(std::span<const LayerSpec> layers, UpdateRule rule, bool uses_muon,
                        const Backend& backend) {
  // The weights, their gradient and its velocity, and for some rules its squares.
  const size_t copies = rule == UpdateRule::kSgd ? 3 : 4;
  size_t floats = 0;
  size_t muon_workspace = 0;
  for (const LayerSpec& layer : layers) {
    floats += copies * layer.ParameterCount() + PackedFloats(layer, Pass::kTraining, backend);
    if (!uses_muon || !layer.is_lstm()) continue;
    const LstmShape shape = layer.lstm_shape();
    muon_workspace = std::max(muon_workspace, static_cast<size_t>(MuonArgs::WorkspaceRows(shape)) *
                                                  MuonArgs::WorkspaceCols(shape));
  }
  RequireRoomForWeights(backend, sizeof(float) * (floats + muon_workspace),
                        "the weights, their gradient and the optimiser's state");
}

}  // namespace hearken
