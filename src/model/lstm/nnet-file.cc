#include "model/lstm/nnet-file.h"

#include <algorithm>

#include "base/strings.h"
#include "model/lstm/layer-header.h"
#include "model/lstm/quantized-file.h"
#include "table/encoding.h"
#include "table/matrix-io.h"

namespace hearken {
namespace {

std::string_view AccumulatorMarker(const LayerSpec& layer) {
  if (layer.type == LayerType::kAffine) return "<AffineAccus>";
  return layer.type == LayerType::kLstm ? "<LstmAccus>" : "<BiLstmAccus>";
}

void AppendArrays(Input& input, bool binary, const LayerSpec& layer, std::vector<float>& values) {
  for (const ArrayShape& shape : layer.Arrays()) {
    Matrix array;
    if (shape.is_vector) {
      std::vector<float> row = ReadVector(input, binary);
      const int size = static_cast<int>(row.size());
      array = Matrix(1, size, std::move(row));
    } else {
      array = ReadMatrix(input, binary);
    }
    if (array.rows() != shape.rows || array.cols() != shape.cols) {
      throw Error("found a {}x{} array where the layer's sizes call for {}x{}", array.rows(),
                  array.cols(), shape.rows, shape.cols);
    }
    if (!AllFinite(array.values())) {
      throw Error("a weight is NaN or infinite; use a model from before training diverged");
    }
    values.insert(values.end(), array.values().begin(), array.values().end());
  }
}

void ReadLayer(Input& input, bool binary, LayerSpec layer, Nnet& model) {
  if (const int next = PeekAfterSpace(input); next != '<' && next != Input::kEnd) {
    throw Error(
        "its sizes lack <InputDim>, as in Kaldi's models and Eesen's from before October 2015, "
        "which cannot be read");
  }
  ReadLayerSizes(input, binary, layer);
  model.CheckNext(layer);
  while (layer.is_trainable() && !layer.has_accumulators && PeekAfterSpace(input) == '<') {
    const std::string name = ReadToken(input, binary);
    if (name == AccumulatorMarker(layer)) {
      const size_t start = model.parameters.size();
      model.accumulators.resize(start);
      AppendArrays(input, binary, layer, model.accumulators);
      layer.has_accumulators = true;
      // Eesen stores a copy of the weights as a one-way LSTM's sums of squares.
      const std::span<float> sums = std::span(model.accumulators).subspan(start);
      if (std::ranges::min(sums) < 0) std::ranges::fill(sums, 0.0F);
    } else if (name == "<DropFactor>" && layer.type == LayerType::kBiLstm) {
      ReadFloat(input, binary);  // A 2016 training setting, with no effect on the output.
    } else if (!ReadLayerField(input, binary, name, layer)) {
      throw Error(
          "{} is not a field of this layer in a model; if this is a prototype, run "
          "net-initialize on it first",
          Printable(name));
    }
  }
  AppendArrays(input, binary, layer, model.parameters);
  model.layers.push_back(layer);
}

void WriteArrays(Output& output, bool binary, const LayerSpec& layer, const float* values) {
  for (const ArrayShape& shape : layer.Arrays()) {
    if (shape.is_vector) {
      WriteVector(output, binary, {values, shape.size()});
    } else {
      WriteMatrix(output, binary, {values, shape.rows, shape.cols});
    }
    values += shape.size();
  }
}

Nnet ReadModel(Input& input, bool binary) {
  Nnet model;
  bool opened = false;
  while (true) {
    if (PeekAfterSpace(input) == Input::kEnd) {
      if (!opened) break;
      throw Error("the model ends without </Nnet>, so it was cut short; copy it again");
    }
    const std::string marker = ReadToken(input, binary);
    if (marker == "</Nnet>") break;
    if (marker == "<Nnet>") {
      opened = true;
      continue;
    }
    const LayerSpec layer = LayerFromMarker(marker);
    WithContext(LayerName(model.layers.size(), layer),
                [&] { ReadLayer(input, binary, layer, model); });
  }
  if (model.layers.empty()) throw Error("the model has no layers; check the step that made it");
  if (!model.accumulators.empty()) model.accumulators.resize(model.parameters.size());
  return model;
}

}  // namespace

Nnet Codec<Nnet>::Read(Input& input) {
  if (StartsQuantizedModel(input)) {
    throw Error(
        "this model is quantised, so it can only be run; use the model that net-quantize made it "
        "from");
  }
  if (ReadBinaryMark(input)) return ReadModel(input, true);
  input.CountLines(true);
  try {
    return ReadModel(input, false);
  } catch (Error& error) {
    error.AddContext(fmt::format("line {}", input.LineNumber()));
    throw;
  }
}

void Codec<Nnet>::Write(Output& output, bool binary, const Nnet& value) {
  if (!AllFinite(value.parameters) || !AllFinite(value.accumulators)) {
    throw Error("training diverged, leaving NaN or infinite weights; lower --learn-rate");
  }
  WriteBinaryMark(output, binary);
  WriteToken(output, "<Nnet>");
  if (!binary) output.Put('\n');
  size_t offset = 0;
  for (const LayerSpec& layer : value.layers) {
    WriteLayerHeader(output, binary, layer);
    if (layer.has_accumulators) {
      WriteToken(output, AccumulatorMarker(layer));
      WriteArrays(output, binary, layer, value.accumulators.data() + offset);
    }
    WriteArrays(output, binary, layer, value.parameters.data() + offset);
    offset += layer.ParameterCount();
  }
  WriteToken(output, "</Nnet>");
  if (!binary) output.Put('\n');
}

}  // namespace hearken
