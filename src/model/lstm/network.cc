#include "model/lstm/network.h"

#include <algorithm>

#include "model/feature-checks.h"

namespace hearken {

Network::Network(Backend& backend, const Nnet& model)
    : backend_(backend),
      specs_(model.layers),
      parameters_(backend),
      gradient_(backend),
      scratch_(backend),
      next_input_(backend),
      flowing_grads_{DeviceBuffer(backend), DeviceBuffer(backend)},
      window_input_(backend),
      frame_output_(backend),
      frame_output_grad_(backend) {
  HEARKEN_CHECK(!specs_.empty());
  for (LayerSpec& spec : specs_) {
    spec.has_accumulators = false;
    offsets_.push_back(offsets_.back() + static_cast<int>(spec.ParameterCount()));
  }
  HEARKEN_CHECK(offsets_.back() == std::ssize(model.parameters));
  parameters_.Assign(model.parameters);
  activations_.emplace_back(backend);
  const int count = static_cast<int>(specs_.size()) - (ends_in_softmax() ? 1 : 0);
  for (int i = 0; i < count; ++i) {
    layers_.push_back(MakeLayer(backend, specs_[i], i, PartOf(i, parameters())));
    activations_.emplace_back(backend);
  }
}

LayerContext Network::ContextFor(Pass pass, const BatchLayout& batch,
                                 std::span<const uint64_t> seeds) {
  if (!chunks_) return {pass, batch, seeds, scratch_};
  return {pass, chunks_->windows, seeds, scratch_, &*chunks_};
}

ConstDeviceView Network::InputOf(int layer) const {
  return (layer == 0 && chunks_ ? window_input_ : activations_[layer]).view();
}

DeviceView Network::Forward(Pass pass, const PackedFrames& packed,
                            std::span<const uint64_t> seeds) {
  const BatchLayout& batch = packed.layout;
  CheckFeatureDim(packed.frames, input_dim());
  HEARKEN_CHECK(pass == Pass::kInference || std::ssize(seeds) == batch.size());
  if (const Chunking chunking = ChunkingOf(specs_); chunking.streams())
    chunks_.emplace(chunking, batch);
  const LayerContext context = ContextFor(pass, batch, seeds);
  const int rows = context.batch.rows();
  if (packed.id == next_input_id_) {
    activations_[0].Swap(next_input_);
    next_input_id_ = 0;
  } else {
    activations_[0].Assign(packed.frames);
  }
  DeviceView input = activations_[0].view();
  if (chunks_) {
    backend_.GatherRows({chunks_->input_rows, input, window_input_.Resize(rows, input_dim())});
    input = window_input_.view();
  }
  for (size_t i = 0; i < layers_.size(); ++i) {
    DeviceBuffer& buffer = activations_[1 + (pass == Pass::kTraining ? i : i % 2)];
    const DeviceView output = buffer.Resize(rows, specs_[i].output_dim);
    layers_[i]->Forward(context, input, output);
    input = output;
  }
  if (!chunks_) return input;
  backend_.GatherRows(
      {chunks_->window_rows, input, frame_output_.Resize(batch.rows(), output_dim())});
  return frame_output_.view();
}

void Network::UploadAhead(const PackedFrames& packed) {
  next_input_id_ = 0;
  backend_.UploadAhead(packed.frames,
                       next_input_.Resize(packed.frames.rows(), packed.frames.cols()));
  next_input_id_ = packed.id;
}

size_t Network::BatchBytes(Pass pass, const BatchLayout& frames) const {
  const Chunking chunking = ChunkingOf(specs_);
  const BatchLayout batch = chunking.streams() ? ChunkWindows(chunking, frames).windows : frames;
  Layer::Footprint sum;
  size_t widest = output_dim();
  size_t all_outputs = 0;
  for (size_t i = 0; i < layers_.size(); ++i) {
    const Layer::Footprint bytes = layers_[i]->BatchBytes(pass, batch);
    sum.own += bytes.own;
    sum.shared_scratch = std::max(sum.shared_scratch, bytes.shared_scratch);
    sum.backend_scratch = std::max(sum.backend_scratch, bytes.backend_scratch);
    widest = std::max<size_t>(widest, specs_[i].output_dim);
    all_outputs += specs_[i].output_dim;
  }
  // Two inputs, and two buffers that take turns: for gradients, or in inference for outputs.
  const size_t columns = 2 * (input_dim() + widest) + (pass == Pass::kTraining ? all_outputs : 0) +
                         (chunking.streams() ? input_dim() + 2 * output_dim() : 0);
  return sizeof(float) * batch.rows() * columns + sum.own + sum.shared_scratch +
         sum.backend_scratch;
}

void Network::ReleaseBatchMemory() {
  backend_.Synchronize();
  for (const std::unique_ptr<Layer>& layer : layers_) layer->ReleaseBatchMemory();
  for (DeviceBuffer& buffer : activations_) buffer.Release();
  for (DeviceBuffer& buffer : flowing_grads_) buffer.Release();
  for (DeviceBuffer* buffer :
       {&scratch_, &next_input_, &window_input_, &frame_output_, &frame_output_grad_})
    buffer->Release();
  next_input_id_ = 0;
  backend_.ReleaseScratch();
}

DeviceView Network::OutputGradient() {
  if (chunks_) return frame_output_grad_.Resize(chunks_->frames.rows(), output_dim());
  return flowing_grads_[0].Resize(activations_.back().view().rows(), output_dim());
}

void Network::Backward(const BatchLayout& batch, std::span<const uint64_t> seeds,
                       const std::function<void(int)>& after_layer) {
  const LayerContext context = ContextFor(Pass::kTraining, batch, seeds);
  const int rows = context.batch.rows();
  if (chunks_) {
    backend_.GatherRows({chunks_->frame_rows, frame_output_grad_.view(),
                         flowing_grads_[0].Resize(rows, output_dim())});
  }
  DeviceView grad = flowing_grads_[0].view();
  for (int i = static_cast<int>(layers_.size()) - 1; i >= 0; --i) {
    DeviceBuffer& spare = flowing_grads_[grad.data() == flowing_grads_[0].view().data() ? 1 : 0];
    const DeviceView input_grad = i > 0 ? spare.Resize(rows, specs_[i].input_dim) : DeviceView();
    grad = layers_[i]->Backward(
        context, {InputOf(i), activations_[i + 1].view(), grad, input_grad, PartOf(i, gradient())});
    if (after_layer) after_layer(i);
  }
}

DeviceView Network::MutableParameters() {
  for (const std::unique_ptr<Layer>& layer : layers_) layer->ParametersChanged();
  return parameters_.view();
}

DeviceView Network::gradient() {
  return gradient_.view().empty() ? gradient_.Zeros(1, offsets_.back()) : gradient_.view();
}

Nnet Network::ToModel() const { return {specs_, parameters_.ToVector(), {}}; }

}  // namespace hearken
