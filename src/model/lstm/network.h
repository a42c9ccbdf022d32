#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "model/lstm/layers.h"
#include "model/lstm/packed-frames.h"

namespace hearken {

// A network in training: its weights and their gradient on a device, with the buffers for running
// batches forward and backward. The backend must outlive it.
class Network {
 public:
  Network(Backend& backend, const Nnet& model);

  Backend& backend() const { return backend_; }
  const std::vector<LayerSpec>& specs() const { return specs_; }
  int input_dim() const { return specs_.front().input_dim; }
  int output_dim() const { return specs_.back().output_dim; }

  // A closing softmax is left to the caller, who wants its logarithm or its loss.
  bool ends_in_softmax() const { return specs_.back().type == LayerType::kSoftmax; }

  // Runs packed frames through every layer but a closing softmax. The result may be overwritten,
  // and lasts until the next call. Training needs a dropout seed for each utterance.
  DeviceView Forward(Pass pass, const PackedFrames& packed, std::span<const uint64_t> seeds = {});

  // Starts uploading the frames of a later Forward, beside the work that is running. The backend
  // must be synchronised before that Forward, and have been since the one before the last.
  void UploadAhead(const PackedFrames& packed);

  // The most memory that a batch needs, beyond the parameters and their gradient.
  size_t BatchBytes(Pass pass, const BatchLayout& batch) const;
  void ReleaseBatchMemory();

  // Where to put the gradient by Forward's result, before calling Backward.
  DeviceView OutputGradient();

  // Follows a training Forward with the same arguments, and adds to gradient(). `after_layer`, if
  // given, is called with each layer's index, from the last, once the ops for its part are issued.
  void Backward(const BatchLayout& batch, std::span<const uint64_t> seeds,
                const std::function<void(int)>& after_layer = {});

  // Each is one row, with the layers' arrays in the order of the model file. Asking for
  // MutableParameters tells the layers to pack their weights again.
  ConstDeviceView parameters() const { return parameters_.view(); }
  DeviceView MutableParameters();
  DeviceView gradient();

  // A layer's part of such a row.
  template <typename View>
  View PartOf(int layer, View row) const {
    return row.Cols(offsets_[layer], offsets_[layer + 1] - offsets_[layer]);
  }

  // Without accumulators, which belong to the optimiser.
  Nnet ToModel() const;

 private:
  LayerContext ContextFor(Pass pass, const BatchLayout& batch, std::span<const uint64_t> seeds);
  ConstDeviceView InputOf(int layer) const;

  Backend& backend_;
  std::vector<LayerSpec> specs_;
  std::vector<int> offsets_{0};
  DeviceBuffer parameters_;
  DeviceBuffer gradient_;
  DeviceBuffer scratch_;
  DeviceBuffer next_input_;
  uint64_t next_input_id_ = 0;
  std::vector<std::unique_ptr<Layer>> layers_;
  // The input, then each layer's output. Inference alternates between the first two outputs.
  std::vector<DeviceBuffer> activations_;
  DeviceBuffer flowing_grads_[2];
  // In a network that streams, the layers work on these windows of the last batch.
  std::optional<ChunkWindows> chunks_;
  DeviceBuffer window_input_;
  DeviceBuffer frame_output_;
  DeviceBuffer frame_output_grad_;
};

}  // namespace hearken
