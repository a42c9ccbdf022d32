#pragma once
#include <cstdint>
#include <memory>
#include <span>

#include "matrix/device-buffer.h"
#include "model/lstm/chunk-windows.h"
#include "model/lstm/nnet.h"

namespace hearken {

// What a layer is told about the batch.
struct LayerContext {
  Pass pass;
  const BatchLayout& batch;
  std::span<const uint64_t> seeds;  // Each utterance's, for dropout in training.
  DeviceBuffer& scratch;            // Shared by the layers; kept only until the next call.
  // In a network that streams. `batch` is then its windows, and `seeds` are those of its frames.
  const ChunkWindows* chunks = nullptr;
};

// A layer on a device. Its weights and their gradient are views of the network's buffers.
class Layer {
 public:
  virtual ~Layer() = default;

  virtual void Forward(const LayerContext& context, ConstDeviceView input, DeviceView output) = 0;

  struct Flow {
    ConstDeviceView input;
    ConstDeviceView output;
    DeviceView output_grad;  // May be overwritten.
    DeviceView input_grad;   // Empty if it is not wanted.
    DeviceView parameter_grad;
  };
  // Follows a training Forward on the same batch. Returns where the gradient by the input is:
  // in input_grad, or in place in output_grad.
  virtual DeviceView Backward(const LayerContext& context, const Flow& flow) = 0;

  virtual void ParametersChanged() {}

  // The memory that a batch needs here, beyond the layer's input and output.
  struct Footprint {
    size_t own = 0;
    size_t shared_scratch = 0;  // In the context's.
    size_t backend_scratch = 0;
  };
  virtual Footprint BatchBytes(Pass, const BatchLayout&) const { return {}; }
  virtual void ReleaseBatchMemory() {}
};

// `index` is the layer's place in the network, which sets its dropout masks apart.
std::unique_ptr<Layer> MakeLayer(Backend& backend, const LayerSpec& spec, int index,
                                 ConstDeviceView parameters);

}  // namespace hearken
