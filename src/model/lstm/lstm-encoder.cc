#include "model/lstm/lstm-encoder.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "model/lstm/packed-frames.h"

namespace hearken {
namespace {

// The workspace's buffers. The first two take turns as a layer's input and output.
constexpr size_t kReserve = 2;

}  // namespace

LstmEncoder::LstmEncoder(Backend& backend, const InferenceNnet& nnet, bool apply_log)
    : input_dim_(nnet.input_dim()) {
  for (size_t i = 0; i < nnet.layers.size(); ++i) layers_.push_back(PackLayer(backend, nnet, i));
  if (!apply_log) return;
  takes_log_ = nnet.layers.back().type != LayerType::kSoftmax;
  if (!takes_log_) layers_.back().op.emplace<Activation>(Activation::kLogSoftmax);
}

LstmEncoder::Layer LstmEncoder::PackLayer(Backend& backend, const InferenceNnet& nnet,
                                          size_t index) {
  const LayerSpec& spec = nnet.layers[index];
  const std::vector<ArrayShape> arrays = spec.Arrays();
  const auto matrix = [&](size_t array) { return nnet.GetMatrix(index, arrays[array]); };
  const auto vector = [&](size_t array) { return nnet.GetVector(index, arrays[array]); };
  if (!spec.is_trainable()) return {spec.activation(), spec.output_dim};
  if (!spec.is_lstm())
    return {PackedLinear(backend, {matrix(0), vector(1)}, backend.precision()), spec.output_dim};
  std::vector<LstmWeights> directions;
  for (size_t i = 0; i < arrays.size(); i += 6) {
    directions.push_back(
        {matrix(i), matrix(i + 1), vector(i + 2), {vector(i + 3), vector(i + 4), vector(i + 5)}});
  }
  return {PackedLstm(backend, directions), spec.output_dim};
}

size_t LstmEncoder::BatchBytes(Sequences inputs, const Backend& backend) const {
  std::vector<int> lengths(inputs.size());
  std::ranges::transform(inputs, lengths.begin(), &ConstMatrixView::rows);
  std::ranges::sort(lengths, std::greater());
  const BatchLayout batch(std::move(lengths));
  int widest = input_dim_;
  int reserve = 0;
  size_t scratch = 0;
  for (const Layer& layer : layers_) {
    widest = std::max(widest, layer.outputs);
    if (const auto* lstm = std::get_if<PackedLstm>(&layer.op)) {
      reserve = std::max(reserve, backend.LstmReserveWidth(lstm->shape(), Pass::kInference));
      scratch = std::max(scratch, backend.LstmScratchBytes(lstm->shape(), Pass::kInference, batch));
    }
  }
  return sizeof(float) * batch.rows() * (size_t{2} * widest + reserve) + scratch;
}

std::vector<Matrix> LstmEncoder::Forward(Sequences inputs, Workspace& workspace) const {
  Backend& backend = workspace.backend();
  const PackedFrames packed = PackFrames(inputs);
  const BatchLayout& batch = packed.layout;
  size_t turn = 0;
  DeviceView values = workspace.Buffer(turn).Assign(packed.frames);
  for (const Layer& layer : layers_) {
    if (const auto* activation = std::get_if<Activation>(&layer.op)) {
      backend.Activate(*activation, values, values);
      continue;
    }
    turn = 1 - turn;
    const DeviceView output = workspace.Buffer(turn).Resize(batch.rows(), layer.outputs);
    if (const auto* lstm = std::get_if<PackedLstm>(&layer.op)) {
      lstm->Run(backend, batch, values, workspace.Buffer(kReserve), output);
    } else {
      std::get<PackedLinear>(layer.op).Run(backend, values, output);
    }
    values = output;
  }
  Matrix scores = Download(backend, values);
  if (takes_log_) {
    for (float& score : scores.values()) score = std::log(score);
  }
  std::vector<Matrix> results(inputs.size());
  for (int i = 0; i < batch.size(); ++i)
    results[packed.sources[i]] = UnpackFrames(batch, scores, i);
  return results;
}

}  // namespace hearken
