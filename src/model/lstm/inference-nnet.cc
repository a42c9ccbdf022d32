#include "model/lstm/inference-nnet.h"

#include <memory>
#include <utility>

#include "base/log.h"
#include "model/lstm/layer-header.h"

namespace hearken {

Nnet Quantize(const Nnet& model) {
  if (model.quantized) return model;
  Nnet result;
  QuantizedWeights weights;
  const float* values = model.parameters.data();
  for (const LayerSpec& layer : model.layers) {
    int8::LayerWeights& own = weights.layers.emplace_back();
    for (const ArrayShape& array : layer.Arrays()) {
      if (array.is_vector) {
        own.vectors.insert(own.vectors.end(), values, values + array.size());
      } else {
        own.matrices.push_back(WithContext(LayerName(result.layers.size(), layer), [&] {
          return int8::Quantize({values, array.rows, array.cols});
        }));
      }
      values += array.size();
    }
    result.layers.push_back({layer.type, layer.input_dim, layer.output_dim, layer.parallel});
  }
  result.quantized = std::make_shared<const QuantizedWeights>(std::move(weights));
  return result;
}

Nnet Dequantize(const Nnet& model) {
  std::vector<float> values;
  for (size_t i = 0; i < model.layers.size(); ++i) {
    auto next_matrix = model.quantized->layers[i].matrices.begin();
    const float* next_vector = model.quantized->layers[i].vectors.data();
    for (const ArrayShape& array : model.layers[i].Arrays()) {
      if (array.is_vector) {
        values.insert(values.end(), next_vector, next_vector + array.size());
        next_vector += array.size();
      } else {
        const Matrix matrix = (next_matrix++)->ToFloats();
        values.insert(values.end(), matrix.values().begin(), matrix.values().end());
      }
    }
  }
  return {model.layers, std::move(values), {}};
}

BackendOptions DeviceFor(const Nnet& model, BackendOptions options) {
  if (!model.quantized) return options;
  if (options.precision == "int16") {
    throw Error("a quantised model multiplies in 8 bits; leave out --precision");
  }
  if (!WantsGpu(options.use_gpu)) return options;
  if (options.use_gpu == "yes") {
    throw Error(
        "a quantised model runs only on the CPU; give --use-gpu=no, or use the model that it was "
        "made from");
  }
  LogInfo("using the CPU, as the model is quantised");
  options.use_gpu = "no";
  return options;
}

}  // namespace hearken
