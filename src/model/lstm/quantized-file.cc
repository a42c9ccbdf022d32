#include "model/lstm/quantized-file.h"

#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/checksum.h"
#include "model/lstm/layer-header.h"
#include "model/lstm/nnet-file.h"
#include "table/encoding.h"

namespace hearken {
namespace {

constexpr std::string_view kMagic{"\0B<QuantizedNnet> ", 18};
constexpr int kFormatVersion = 2;  // Only a network that streams needs more than version 1.

void ReadWeights(Input& input, size_t index, const LayerSpec& layer, Weights& weights) {
  for (const ArrayShape& array : layer.Arrays()) {
    const std::string name = InferenceNnet::ArrayName(index, array);
    if (array.is_vector) {
      std::vector<float> values = ReadArray<float>(input, array.size());
      if (!AllFinite(values)) throw Error("a weight is NaN or infinite");
      weights.Add(name, std::move(values));
    } else {
      int8::QuantizedMatrix matrix{
          ReadArray<float>(input, array.rows),
          ReadArray<float>(input, array.cols),
          {array.rows, array.cols, ReadArray<int8_t>(input, array.size())}};
      int8::CheckQuantized(matrix.View());
      weights.Add(name, std::move(matrix));
    }
  }
}

void WriteWeights(Output& output, const InferenceNnet& model, size_t index) {
  for (const ArrayShape& array : model.layers[index].Arrays()) {
    if (array.is_vector) {
      output.Write(model.GetVector(index, array).data(), sizeof(float) * array.size());
    } else {
      const WeightMatrix matrix = model.GetMatrix(index, array);
      int8::CheckQuantized(matrix);
      output.Write(matrix.row_scales.data(), sizeof(float) * array.rows);
      output.Write(matrix.col_scales.data(), sizeof(float) * array.cols);
      output.Write(matrix.values.data, array.size());
    }
  }
}

InferenceNnet ReadLayers(Input input) {
  Nnet sizes;
  InferenceNnet model;
  do {
    LayerSpec layer = LayerFromMarker(ReadToken(input, true));
    WithContext(LayerName(sizes.layers.size(), layer), [&] {
      layer.input_dim = ReadInt(input, true);
      layer.output_dim = ReadInt(input, true);
      ReadChunking(input, true, layer);
      sizes.CheckNext(layer);
      ReadWeights(input, sizes.layers.size(), layer, model.weights);
    });
    sizes.layers.push_back(layer);
  } while (input.Peek() != Input::kEnd);
  model.layers = std::move(sizes.layers);
  return model;
}

InferenceNnet ReadQuantized(Input& input) {
  input.Skip(kMagic.size());
  int version = 0;
  try {
    version = ReadInt(input, true);
    if (version >= 1 && version <= kFormatVersion) {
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
      "the quantised model has format version {}, but this release reads up to {}; upgrade "
      "Hearken, or run net-quantize on the original model",
      version, kFormatVersion);
}

void WriteQuantized(Output& output, const InferenceNnet& model) {
  std::string bytes;
  Output body = Output::ToBytes(bytes);
  for (size_t i = 0; i < model.layers.size(); ++i) {
    const LayerSpec& layer = model.layers[i];
    WriteToken(body, LayerMarker(layer));
    WriteInt(body, true, layer.input_dim);
    WriteInt(body, true, layer.output_dim);
    WriteChunking(body, true, layer);
    WithContext(LayerName(i, layer), [&] { WriteWeights(body, model, i); });
  }
  body.Close();
  if (bytes.size() > std::numeric_limits<int32_t>::max()) {
    throw Error("the quantised model would pass 2 GiB, which is the most that its format holds");
  }
  output.Write(kMagic);
  WriteInt(output, true, ChunkingOf(model.layers).streams() ? kFormatVersion : 1);
  WriteInt(output, true, static_cast<int32_t>(bytes.size()));
  WriteInt(output, true, static_cast<int32_t>(Crc32(bytes)));
  output.Write(bytes);
}

}  // namespace

bool StartsQuantizedModel(Input& input) { return input.PeekBytes(kMagic.size()) == kMagic; }

InferenceNnet Codec<InferenceNnet>::Read(Input& input) {
  return StartsQuantizedModel(input) ? ReadQuantized(input)
                                     : InferenceNnet(Codec<Nnet>::Read(input));
}

void Codec<InferenceNnet>::Write(Output& output, bool binary, const InferenceNnet& value) {
  if (!value.is_quantized()) return Codec<Nnet>::Write(output, binary, value.ToNnet());
  HEARKEN_CHECK(binary);
  WriteQuantized(output, value);
}

}  // namespace hearken
