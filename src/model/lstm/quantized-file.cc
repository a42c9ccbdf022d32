#include "model/lstm/quantized-file.h"

#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/checksum.h"
#include "model/lstm/inference-nnet.h"
#include "model/lstm/layer-header.h"
#include "model/lstm/nnet-file.h"
#include "table/encoding.h"

namespace hearken {
namespace {

constexpr std::string_view kMagic{"\0B<QuantizedNnet> ", 18};
constexpr int kFormatVersion = 1;

int8::LayerWeights ReadWeights(Input& input, const LayerSpec& layer) {
  int8::LayerWeights weights;
  for (const ArrayShape& array : layer.Arrays()) {
    if (array.is_vector) {
      const std::vector<float> values = ReadArray<float>(input, array.size());
      if (!AllFinite(values)) throw Error("a weight is NaN or infinite");
      weights.vectors.insert(weights.vectors.end(), values.begin(), values.end());
    } else {
      weights.matrices.push_back(
          {ReadArray<float>(input, array.rows),
           ReadArray<float>(input, array.cols),
           {array.rows, array.cols, ReadArray<int8_t>(input, array.size())}});
      weights.matrices.back().Check();
    }
  }
  return weights;
}

void WriteWeights(Output& output, const LayerSpec& layer, const int8::LayerWeights& weights) {
  auto next_matrix = weights.matrices.begin();
  const float* next_vector = weights.vectors.data();
  for (const ArrayShape& array : layer.Arrays()) {
    if (array.is_vector) {
      output.Write(next_vector, sizeof(float) * array.size());
      next_vector += array.size();
    } else {
      const int8::QuantizedMatrix& matrix = *next_matrix++;
      matrix.Check();
      output.Write(matrix.row_scales.data(), sizeof(float) * array.rows);
      output.Write(matrix.col_scales.data(), sizeof(float) * array.cols);
      output.Write(matrix.values.data(), array.size());
    }
  }
}

Nnet ReadLayers(Input input) {
  Nnet model;
  QuantizedWeights weights;
  do {
    LayerSpec layer = LayerFromMarker(ReadToken(input, true));
    WithContext(LayerName(model.layers.size(), layer), [&] {
      layer.input_dim = ReadInt(input, true);
      layer.output_dim = ReadInt(input, true);
      model.CheckNext(layer);
      weights.layers.push_back(ReadWeights(input, layer));
    });
    model.layers.push_back(layer);
  } while (input.Peek() != Input::kEnd);
  model.quantized = std::make_shared<const QuantizedWeights>(std::move(weights));
  return model;
}

Nnet ReadQuantized(Input& input) {
  input.Skip(kMagic.size());
  int version = 0;
  try {
    version = ReadInt(input, true);
    if (version == kFormatVersion) {
      const int32_t size = ReadSize(input);
      const auto checksum = static_cast<uint32_t>(ReadInt(input, true));
      const std::vector<char> bytes = ReadArray<char>(input, size);
      const std::string_view body(bytes.data(), bytes.size());
      if (Crc32(body) != checksum) throw Error("its checksum is wrong");
      return ReadLayers(Input::FromBytes(std::string(body), input.name()));
    }
  } catch (const Error& error) {
    throw Error("the quantised model is damaged ({}); copy it again, or run net-quantize",
                error.what());
  }
  throw Error(
      "the quantised model has format version {}, but this release reads version {}; upgrade "
      "Hearken, or run net-quantize on the original model",
      version, kFormatVersion);
}

void WriteQuantized(Output& output, const Nnet& model) {
  std::string bytes;
  Output body = Output::ToBytes(bytes);
  for (size_t i = 0; i < model.layers.size(); ++i) {
    const LayerSpec& layer = model.layers[i];
    WriteToken(body, LayerMarker(layer));
    WriteInt(body, true, layer.input_dim);
    WriteInt(body, true, layer.output_dim);
    WithContext(LayerName(i, layer),
                [&] { WriteWeights(body, layer, model.quantized->layers[i]); });
  }
  body.Close();
  if (bytes.size() > std::numeric_limits<int32_t>::max()) {
    throw Error("the quantised model would pass 2 GiB, which is the most that its format holds");
  }
  output.Write(kMagic);
  WriteInt(output, true, kFormatVersion);
  WriteInt(output, true, static_cast<int32_t>(bytes.size()));
  WriteInt(output, true, static_cast<int32_t>(Crc32(bytes)));
  output.Write(bytes);
}

}  // namespace

bool StartsQuantizedModel(Input& input) { return input.PeekBytes(kMagic.size()) == kMagic; }

InferenceNnet Codec<InferenceNnet>::Read(Input& input) {
  return {StartsQuantizedModel(input) ? ReadQuantized(input) : Codec<Nnet>::Read(input)};
}

void Codec<InferenceNnet>::Write(Output& output, bool binary, const InferenceNnet& value) {
  if (!value.quantized) return Codec<Nnet>::Write(output, binary, value);
  HEARKEN_CHECK(binary);
  WriteQuantized(output, value);
}

}  // namespace hearken
