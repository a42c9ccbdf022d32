#include "model/lstm/prototype.h"

#include <algorithm>
#include <cmath>

#include "base/random.h"
#include "base/strings.h"
#include "io/line-reader.h"
#include "model/lstm/layer-header.h"
#include "table/encoding.h"

namespace hearken {
namespace {

void ReadOptions(Input& input, LayerPrototype& layer) {
  ReadLayerSizes(input, false, layer.spec);
  while (PeekAfterSpace(input) != Input::kEnd) {
    const std::string name = ReadToken(input, false);
    if (name == "<ParamRange>" && layer.spec.is_trainable()) {
      layer.param_range = ReadFloat(input, false);
    } else if (name == "<FgateBias>" && layer.spec.is_lstm()) {
      layer.forget_bias = ReadFloat(input, false);
    } else if (!ReadLayerField(input, false, name, layer.spec)) {
      throw Error("this type has no option {}", Printable(name));
    }
  }
  if (!std::isfinite(layer.param_range) || !std::isfinite(layer.forget_bias)) {
    throw Error("<ParamRange> and <FgateBias> must be finite");
  }
  layer.spec.dropout.Check();
}

}  // namespace

void AppendLayer(const LayerPrototype& layer, uint64_t seed, Nnet& model) {
  const LayerSpec& spec = layer.spec;
  model.CheckNext(spec);
  const size_t start = model.parameters.size();
  model.parameters.resize(start + spec.ParameterCount());
  const std::span<float> values = std::span(model.parameters).subspan(start);
  Random random(DeriveSeed(seed, model.layers.size()));
  for (float& value : values) {
    value = static_cast<float>(random.Uniform(-layer.param_range, layer.param_range));
  }
  if (spec.is_lstm() && layer.forget_bias != 0) {
    const LstmShape shape = spec.lstm_shape();
    for (int direction = 0; direction < shape.directions; ++direction) {
      const size_t bias = direction * shape.direction_size() + shape.bias_offset();
      std::ranges::fill(values.subspan(bias + 2 * shape.cells, shape.cells), layer.forget_bias);
    }
  }
  model.layers.push_back(spec);
}

Nnet InitializeModel(const std::string& prototype_name, uint64_t seed) {
  Nnet model;
  LineReader lines(prototype_name);
  while (lines.Next()) {
    std::string_view line = lines.line();
    for (const std::string_view tag : {"<Nnet>", "</Nnet>"}) {
      if (line.starts_with(tag)) line = Trim(line.substr(tag.size()));
    }
    if (line.empty()) continue;
    WithContext(lines.Where(), [&] {
      Input input = Input::FromBytes(std::string(line) + '\n', "the line");
      LayerPrototype layer{LayerFromMarker(ReadToken(input, false))};
      WithContext(LayerName(model.layers.size(), layer.spec), [&] {
        ReadOptions(input, layer);
        AppendLayer(layer, seed, model);
      });
    });
  }
  if (model.layers.empty()) {
    throw Error(
        "{}: there are no layers; each needs a line such as "
        "<AffineTransform> <InputDim> 640 <OutputDim> 46",
        lines.name());
  }
  return model;
}

}  // namespace hearken
