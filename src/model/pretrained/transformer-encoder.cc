#include "model/pretrained/transformer-encoder.h"

#include <algorithm>
#include <numeric>

namespace hearken {

TransformerEncoder::Pass::Pass(const PackedArrays& arrays, Workspace& workspace,
                               std::vector<int> lengths, int width, int tap_cols)
    : arrays_(arrays),
      workspace_(workspace),
      lengths_(std::move(lengths)),
      starts_(lengths_.size() + 1) {
  std::partial_sum(lengths_.begin(), lengths_.end(), starts_.begin() + 1);
  stream_ = Resize(kStream, starts_.back(), width);
  if (tap_cols == 0) return;
  taps_ = Resize(kTaps, starts_.back(), tap_cols);
  backend().Fill(taps_, 0);
}

void TransformerEncoder::Pass::Dense(const std::string& name, ConstDeviceView input,
                                     DeviceView output, Nonlinearity nonlinearity) const {
  const PackedArrays::Array& layer = arrays_[name];
  ops().Dense({layer.shape, layer.values, input, output, nonlinearity});
}

DeviceView TransformerEncoder::Pass::Dense(const std::string& name, ConstDeviceView input,
                                           Buffer output, Nonlinearity nonlinearity) const {
  const DeviceView result = Resize(output, input.rows(), arrays_[name].shape.outputs);
  Dense(name, input, result, nonlinearity);
  return result;
}

DeviceView TransformerEncoder::Pass::FeedForward(const std::string& name, ConstDeviceView input,
                                                 Nonlinearity nonlinearity) const {
  return Dense(name + ".down", Dense(name + ".up", input, kWide, nonlinearity), kBranch);
}

DeviceView TransformerEncoder::Pass::AddAndNorm(const std::string& name, ConstDeviceView branch,
                                                Buffer output, float epsilon) const {
  const DeviceView result = Resize(output, rows(), stream_.cols());
  ops().LayerNorm({arrays_[name].values, epsilon, stream_, branch, result});
  return result;
}

void TransformerEncoder::Tap(int blocks_done, const Pass& pass) const {
  const auto place = static_cast<int>(std::ranges::find(layers_, blocks_done) - layers_.begin());
  if (place == std::ssize(layers_)) return;
  pass.ops().Add(pass.stream(), pass.taps().Cols(place * config_.width, config_.width));
}

size_t TransformerEncoder::BatchBytes(Sequences inputs, const Backend& backend) const {
  size_t rows = 0;
  int longest = 0;
  for (const ConstMatrixView input : inputs) {
    rows += OutputFrames(input.rows());
    longest = std::max(longest, OutputFrames(input.rows()));
  }
  const size_t cols = (3 + layers_.size()) * config_.width + std::max(WideCols(), config_.outputs);
  // The ops' scratch holds a sequence's attention scores, or a convolution's windows.
  const size_t front = FrontFloats(longest, backend);
  const size_t scores = size_t{3} * config_.heads * (longest + 4) + config_.width;
  const size_t windows = static_cast<size_t>(config_.wav2vec2.position_kernel) * config_.width /
                         std::max(config_.wav2vec2.position_groups, 1);
  const size_t scratch = std::max(front, longest * std::max(scores, windows));
  return sizeof(float) * (rows * cols + front) +
         std::min(sizeof(float) * scratch, backend.encoder_ops().most_scratch_bytes());
}

std::vector<Matrix> TransformerEncoder::Forward(Sequences inputs, Workspace& workspace) const {
  std::vector<int> lengths;
  lengths.reserve(inputs.size());
  for (const ConstMatrixView input : inputs) lengths.push_back(OutputFrames(input.rows()));
  const Pass pass(arrays_, workspace, std::move(lengths), config_.width,
                  layers_.empty() ? 0 : output_dim());
  Encode(inputs, pass);
  Tap(blocks(), pass);
  DeviceView output = pass.taps();
  if (layers_.empty()) {
    output = pass.Dense("head", pass.stream(), Pass::kWide);
    pass.backend().Activate(Activation::kLogSoftmax, output, output);
  }
  std::vector<Matrix> results;
  results.reserve(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    results.push_back(Download(pass.backend(), pass.RowsOf(output, i)));
    if (!AllFinite(results.back().values()))
      throw Error("the encoder gave a NaN or an infinity; its weights may be damaged");
  }
  return results;
}

}  // namespace hearken
