#include "model/lstm/nnet-edit.h"

#include <algorithm>

#include "model/lstm/layer-header.h"
#include "model/lstm/nnet-file.h"

namespace hearken {
namespace {

std::string ShapeOf(const Nnet& model, size_t index) {
  if (index >= model.layers.size()) return "missing";
  LayerSpec layer = model.layers[index];
  layer.parallel = false;
  const auto [frames, look_ahead] = layer.chunking;
  return fmt::format("{} from {} to {}{}", LayerMarker(layer), layer.input_dim, layer.output_dim,
                     frames > 0 ? fmt::format(" in chunks of {}+{}", frames, look_ahead) : "");
}

}  // namespace

void RemoveLayers(int first, int last, Nnet& model) {
  const int64_t end = std::ssize(model.layers) - last;
  if (first < 0 || last < 0 || first >= end) {
    throw Error("cannot remove the first {} and the last {} of its {} layers; one must be left",
                first, last, model.layers.size());
  }
  size_t before = 0;
  size_t kept = 0;
  for (int i = 0; i < end; ++i) (i < first ? before : kept) += model.layers[i].ParameterCount();
  for (std::vector<float>* values : {&model.parameters, &model.accumulators}) {
    if (values->empty()) continue;
    values->erase(values->begin(), values->begin() + before);
    values->resize(kept);
  }
  model.layers.resize(end);
  model.layers.erase(model.layers.begin(), model.layers.begin() + first);
}

void SetDropout(const DropoutSpec& dropout, Nnet& model) {
  if (std::ranges::count(model.layers, LayerType::kBiLstm, &LayerSpec::type) == 0) {
    throw Error("it has no BiLSTM layer, and no other type has dropout");
  }
  for (LayerSpec& layer : model.layers) {
    if (layer.type == LayerType::kBiLstm) layer.dropout = dropout;
  }
}

void SetChunking(Chunking chunking, Nnet& model) {
  if (!chunking.streams()) return;
  if (std::ranges::count(model.layers, LayerType::kBiLstm, &LayerSpec::type) == 0 ||
      std::ranges::count(model.layers, LayerType::kLstm, &LayerSpec::type) > 0)
    throw Error("--streaming needs a network whose LSTM layers are all bidirectional");
  for (LayerSpec& layer : model.layers) {
    if (layer.is_lstm()) layer.chunking = chunking;
  }
}

void WeightSum::Add(std::span<const float> weights) {
  if (count_++ == 0) sums_.resize(weights.size());
  HEARKEN_CHECK(weights.size() == sums_.size());
  for (size_t i = 0; i < weights.size(); ++i) sums_[i] += weights[i];
}

std::vector<float> WeightSum::DividedBy(int divisor) const {
  std::vector<float> weights(sums_.size());
  for (size_t i = 0; i < weights.size(); ++i) weights[i] = static_cast<float>(sums_[i] / divisor);
  return weights;
}

Nnet AverageModels(std::span<const std::string> names, bool sum) {
  auto first = ReadObject<Nnet>(names.front());
  WeightSum weights;
  weights.Add(first.parameters);
  for (const std::string& name : names.subspan(1)) {
    const auto model = ReadObject<Nnet>(name);
    for (size_t i = 0; i < std::max(first.layers.size(), model.layers.size()); ++i) {
      if (ShapeOf(model, i) == ShapeOf(first, i)) continue;
      throw Error("{}: layer {} is {}, but in {} it is {}; use models from one prototype", name,
                  i + 1, ShapeOf(model, i), names.front(), ShapeOf(first, i));
    }
    weights.Add(model.parameters);
  }
  first.parameters = sum ? weights.Sum() : weights.Mean();
  return first;
}

}  // namespace hearken
