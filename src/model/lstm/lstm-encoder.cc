#include "model/lstm/lstm-encoder.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "model/lstm/nnet-memory.h"
#include "model/lstm/packed-frames.h"

namespace hearken {
namespace {

// The workspace's buffers. The first two take turns as a layer's input and output.
enum Buffer : size_t { kReserve = 2, kFrames, kFrameOutput, kStates, kWindowStates };

}  // namespace

LstmEncoder::LstmEncoder(Backend& backend, const InferenceNnet& nnet, bool apply_log)
    : input_dim_(nnet.input_dim()), chunking_(ChunkingOf(nnet.layers)) {
  RequireRoomToRun(nnet.layers, backend);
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
  if (spec.type == LayerType::kAffine)
    return {PackedLinear(backend, {matrix(0), vector(1)}, backend.precision()), spec.output_dim};
  HEARKEN_CHECK(spec.is_lstm());
  std::vector<LstmWeights> directions;
  for (size_t i = 0; i < arrays.size(); i += 6) {
    directions.push_back(
        {matrix(i), matrix(i + 1), vector(i + 2), {vector(i + 3), vector(i + 4), vector(i + 5)}});
  }
  if (!chunking_.streams()) return {PackedLstm(backend, directions), spec.output_dim};
  return {StreamingLstm{PackedLstm(backend, std::span(directions).first(1)),
                        PackedLstm(backend, std::span(directions).last(1)),
                        std::exchange(state_size_, state_size_ + spec.output_dim)},
          spec.output_dim};
}

size_t LstmEncoder::BatchBytes(Sequences inputs, const Backend& backend) const {
  std::vector<int> lengths(inputs.size());
  std::ranges::transform(inputs, lengths.begin(), &ConstMatrixView::rows);
  std::ranges::sort(lengths, std::greater());
  BatchLayout batch(std::move(lengths));
  if (chunking_.streams()) batch = ChunkWindows(chunking_, batch).windows;
  int widest = input_dim_;
  int reserve = 0;
  size_t scratch = 0;
  for (const Layer& layer : layers_) {
    widest = std::max(widest, layer.outputs);
    const auto* streaming = std::get_if<StreamingLstm>(&layer.op);
    if (const auto* lstm = streaming ? &streaming->backward : std::get_if<PackedLstm>(&layer.op)) {
      reserve = std::max(reserve, backend.LstmReserveWidth(lstm->shape(), Pass::kInference));
      scratch = std::max(scratch, backend.LstmScratchBytes(lstm->shape(), Pass::kInference, batch));
    }
  }
  const size_t buffers = chunking_.streams() ? 5 : 2;
  return sizeof(float) *
             (batch.rows() * (buffers * widest + reserve) + inputs.size() * state_size_) +
         scratch;
}

// From the workspace's first buffer.
DeviceView LstmEncoder::RunLayers(const BatchLayout& batch, const ChunkWindows* chunks,
                                  DeviceView states, Workspace& workspace) const {
  Backend& backend = workspace.backend();
  DeviceBuffer& reserve = workspace.Buffer(kReserve);
  size_t turn = 0;
  DeviceView values = workspace.Buffer(turn).view();
  for (const Layer& layer : layers_) {
    if (const auto* activation = std::get_if<Activation>(&layer.op)) {
      backend.Activate(*activation, values, values);
      continue;
    }
    turn = 1 - turn;
    const DeviceView output = workspace.Buffer(turn).Resize(batch.rows(), layer.outputs);
    if (const auto* lstm = std::get_if<PackedLstm>(&layer.op)) {
      lstm->Run(backend, batch, values, reserve, output);
    } else if (const auto* pair = std::get_if<StreamingLstm>(&layer.op)) {
      HEARKEN_CHECK(chunks != nullptr);
      const int cells = layer.outputs / 2;
      const int rows = chunks->frames.rows();
      const DeviceView frames = workspace.Buffer(kFrames).Resize(rows, values.cols());
      const DeviceView frame_output = workspace.Buffer(kFrameOutput).Resize(rows, cells);
      backend.GatherRows({chunks->window_rows, values, frames});
      pair->forward.Run(backend, chunks->frames, frames, reserve, frame_output,
                        states.Cols(pair->state_column, layer.outputs));
      backend.GatherRows({chunks->frame_rows, frame_output, output.Cols(0, cells)});
      // With a state, a window alone is rounded as it is in a batch.
      pair->backward.Run(backend, batch, values, reserve, output.Cols(cells, cells),
                         workspace.Buffer(kWindowStates).Zeros(batch.size(), layer.outputs));
    } else {
      // On a CPU, many more rows would go to OpenBLAS, and be rounded otherwise than a chunk's are.
      const int at_once = chunks != nullptr && !backend.is_gpu() ? 480 : values.rows();
      for (int first = 0, count = 0; first < values.rows(); first += count) {
        count = std::min(at_once, values.rows() - first);
        std::get<PackedLinear>(layer.op).Run(backend, values.Rows(first, count),
                                             output.Rows(first, count));
      }
    }
    values = output;
  }
  return values;
}

Matrix LstmEncoder::DownloadScores(Backend& backend, ConstDeviceView values) const {
  Matrix scores = Download(backend, values);
  if (takes_log_) {
    for (float& score : scores.values()) score = std::log(score);
  }
  return scores;
}

std::vector<Matrix> LstmEncoder::Forward(Sequences inputs, Workspace& workspace) const {
  if (chunking_.streams()) {
    std::vector<EncoderState> states(inputs.size());
    std::vector<EncoderStep> steps;
    steps.reserve(inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i)
      steps.push_back({inputs[i], inputs[i].rows(), &states[i]});
    return Advance(steps, workspace);
  }
  const PackedFrames packed = PackFrames(inputs);
  const BatchLayout& batch = packed.layout;
  workspace.Buffer(0).Assign(packed.frames);
  const Matrix scores =
      DownloadScores(workspace.backend(), RunLayers(batch, nullptr, {}, workspace));
  std::vector<Matrix> results(inputs.size());
  for (int i = 0; i < batch.size(); ++i)
    results[packed.sources[i]] = UnpackFrames(batch, scores, i);
  return results;
}

std::vector<Matrix> LstmEncoder::Advance(std::span<const EncoderStep> steps,
                                         Workspace& workspace) const {
  Backend& backend = workspace.backend();
  std::vector<ConstMatrixView> inputs(steps.size());
  std::ranges::transform(steps, inputs.begin(), &EncoderStep::input);
  const PackedFrames packed = PackFrames(inputs);
  std::vector<int> scored(steps.size());
  std::ranges::transform(packed.sources, scored.begin(), [&](int i) { return steps[i].frames; });
  const ChunkWindows chunks(chunking_, packed.layout, scored);
  const auto place_of = [&](int utterance) { return packed.sources[chunks.utterances[utterance]]; };

  Matrix states(chunks.frames.size(), state_size_);
  for (int i = 0; i < states.rows(); ++i)
    std::ranges::copy(*steps[place_of(i)].state, states.Row(i).begin());
  const DeviceView on_device = workspace.Buffer(kStates).Assign(states);
  backend.GatherRows({chunks.input_rows, workspace.Buffer(kFrames).Assign(packed.frames),
                      workspace.Buffer(0).Resize(chunks.windows.rows(), input_dim_)});
  const DeviceView values = RunLayers(chunks.windows, &chunks, on_device, workspace);
  const DeviceView wanted = workspace.Buffer(kFrames).Resize(chunks.frames.rows(), values.cols());
  backend.GatherRows({chunks.window_rows, values, wanted});
  const Matrix scores = DownloadScores(backend, wanted);
  backend.Download(on_device, states);

  std::vector<Matrix> results(steps.size());
  for (int i = 0; i < states.rows(); ++i) {
    results[place_of(i)] = UnpackFrames(chunks.frames, scores, i);
    steps[place_of(i)].state->assign(states.Row(i).begin(), states.Row(i).end());
  }
  return results;
}

}  // namespace hearken
