#include "model/lstm/inference-nnet.h"

#include <memory>
#include <utility>

#include "model/lstm/layer-header.h"

namespace hearken {

InferenceNnet::InferenceNnet(Nnet nnet) : layers(std::move(nnet.layers)) {
  const auto owner = std::make_shared<const std::vector<float>>(std::move(nnet.parameters));
  const float* values = owner->data();
  for (size_t i = 0; i < layers.size(); ++i) {
    layers[i].has_accumulators = false;
    for (const ArrayShape& array : layers[i].Arrays()) {
      weights.Add(ArrayName(i, array), Tensor::Of(ConstMatrixView(values, array.rows, array.cols)),
                  owner);
      values += array.size();
    }
  }
}

std::string InferenceNnet::ArrayName(size_t layer, const ArrayShape& array) {
  return fmt::format("layer{}.{}", layer + 1, array.name);
}

WeightMatrix InferenceNnet::GetMatrix(size_t layer, const ArrayShape& array) const {
  return weights.GetMatrix(ArrayName(layer, array), array.rows, array.cols);
}

std::span<const float> InferenceNnet::GetVector(size_t layer, const ArrayShape& array) const {
  return weights.GetVector(ArrayName(layer, array), array.cols);
}

InferenceNnet InferenceNnet::Quantized() const {
  if (is_quantized()) return *this;
  InferenceNnet result;
  for (size_t i = 0; i < layers.size(); ++i) {
    const LayerSpec& layer = layers[i];
    for (const ArrayShape& array : layer.Arrays()) {
      if (array.is_vector) {
        const std::span<const float> values = GetVector(i, array);
        result.weights.Add(ArrayName(i, array), std::vector(values.begin(), values.end()));
      } else {
        result.weights.Add(ArrayName(i, array), WithContext(LayerName(i, layer), [&] {
                             return int8::Quantize(GetMatrix(i, array).values.As<float>());
                           }));
      }
    }
    result.layers.push_back({layer.type, layer.input_dim, layer.output_dim, layer.parallel});
    result.layers.back().chunking = layer.chunking;
  }
  return result;
}

Nnet InferenceNnet::ToNnet() const {
  Nnet nnet{layers, {}, {}};
  for (size_t i = 0; i < layers.size(); ++i) {
    for (const ArrayShape& array : layers[i].Arrays()) {
      const Matrix floats = GetMatrix(i, array).ToFloats();
      nnet.parameters.insert(nnet.parameters.end(), floats.values().begin(), floats.values().end());
    }
  }
  return nnet;
}

}  // namespace hearken
