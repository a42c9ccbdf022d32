#include "model/lstm/layer-header.h"

#include <cmath>
#include <variant>
#include <vector>

#include "base/strings.h"
#include "table/encoding.h"

namespace hearken {
namespace {

struct Marker {
  std::string_view text;
  LayerType type;
  bool parallel;
  bool streams = false;
};

constexpr Marker kMarkers[] = {{"<AffineTransform>", LayerType::kAffine, false},
                               {"<BiLstm>", LayerType::kBiLstm, false},
                               {"<BiLstmParallel>", LayerType::kBiLstm, true},
                               {"<Lstm>", LayerType::kLstm, false},
                               {"<LstmParallel>", LayerType::kLstm, true},
                               {"<Softmax>", LayerType::kSoftmax, false},
                               {"<Sigmoid>", LayerType::kSigmoid, false},
                               {"<Tanh>", LayerType::kTanh, false},
                               {"<StreamingBiLstm>", LayerType::kBiLstm, false, true}};

struct Field {
  std::string_view name;
  std::variant<float*, bool*> value;
};

// In the order that Eesen needs.
std::vector<Field> FieldsOf(LayerSpec& layer) {
  if (!layer.is_trainable()) return {};
  std::vector<Field> fields{{"<LearnRateCoef>", &layer.learn_rate_coef},
                            {"<MaxGrad>", &layer.max_grad}};
  if (layer.type != LayerType::kBiLstm) return fields;
  DropoutSpec& dropout = layer.dropout;
  fields.insert(fields.end(), {{"<ForwardDropoutFactor>", &dropout.forward},
                               {"<ForwardTimeStepDropout>", &dropout.forward_step},
                               {"<ForwardSequenceDropout>", &dropout.forward_sequence},
                               {"<RecurrentTimeStepDropout>", &dropout.recurrent_step},
                               {"<RecurrentSequenceDropout>", &dropout.recurrent_sequence},
                               {"<RNNDrop>", &dropout.rnn_drop},
                               {"<NoMemLossDropout>", &dropout.no_memory_loss},
                               {"<RecurrentDropoutFactor>", &dropout.recurrent},
                               {"<TwiddleForward>", &dropout.twiddle}});
  return fields;
}

bool ReadTypedBool(Input& input) {
  const std::string word = ReadToken(input, false);
  if (word == "T" || word == "true" || word == "True") return true;
  if (word == "F" || word == "false" || word == "False") return false;
  throw Error("expected T or F but found '{}'", Printable(word));
}

std::string_view OutputSizeName(const LayerSpec& layer) {
  return layer.is_lstm() ? "<CellDim>" : "<OutputDim>";
}

}  // namespace

std::string_view LayerMarker(const LayerSpec& layer) {
  for (const Marker& marker : kMarkers) {
    if (marker.type == layer.type && marker.streams == layer.chunking.streams() &&
        marker.parallel == (layer.parallel && layer.is_lstm() && !marker.streams)) {
      return marker.text;
    }
  }
  FailCheck("every layer type has a marker", __FILE__, __LINE__);
}

std::string LayerName(size_t index, const LayerSpec& layer) {
  return fmt::format("layer {} ({})", index + 1, LayerMarker(layer));
}

LayerSpec LayerFromMarker(std::string_view marker) {
  std::string known;
  for (const Marker& candidate : kMarkers) {
    if (candidate.text == marker) {
      return {.type = candidate.type,
              .parallel = candidate.parallel,
              .chunking = {.frames = candidate.streams ? 1 : 0}};
    }
    known.append(" ").append(candidate.text);
  }
  throw Error("'{}' is not a layer type; the types are{}", Printable(marker), known);
}

void ReadLayerSizes(Input& input, bool binary, LayerSpec& layer) {
  ExpectToken(input, binary, "<InputDim>");
  layer.input_dim = ReadInt(input, binary);
  ExpectToken(input, binary, OutputSizeName(layer));
  layer.output_dim = ReadInt(input, binary);
  ReadChunking(input, binary, layer);
}

void ReadChunking(Input& input, bool binary, LayerSpec& layer) {
  if (!layer.chunking.streams()) return;
  ExpectToken(input, binary, "<ChunkFrames>");
  const int frames = ReadInt(input, binary);
  ExpectToken(input, binary, "<LookAhead>");
  const Chunking chunking{frames, ReadInt(input, binary)};
  if (!chunking.is_within_limits()) {
    throw Error("<ChunkFrames> must be from 1 to {0}, and <LookAhead> at most {0} and {1} chunks",
                Chunking::kMostFrames, Chunking::kMostOverlap);
  }
  layer.chunking = chunking;
}

void WriteChunking(Output& output, bool binary, const LayerSpec& layer) {
  if (!layer.chunking.streams()) return;
  WriteToken(output, "<ChunkFrames>");
  WriteInt(output, binary, layer.chunking.frames);
  WriteToken(output, "<LookAhead>");
  WriteInt(output, binary, layer.chunking.look_ahead);
}

bool ReadLayerField(Input& input, bool binary, std::string_view name, LayerSpec& layer) {
  for (const Field& field : FieldsOf(layer)) {
    if (field.name != name) continue;
    WithContext(name, [&] {
      if (bool* const* flag = std::get_if<bool*>(&field.value)) {
        **flag = binary ? ReadBool(input, true) : ReadTypedBool(input);
      } else if (!std::isfinite(*std::get<float*>(field.value) = ReadFloat(input, binary))) {
        throw Error("the value is not finite");
      }
    });
    return true;
  }
  return false;
}

void WriteLayerHeader(Output& output, bool binary, const LayerSpec& layer) {
  WriteToken(output, LayerMarker(layer));
  WriteToken(output, "<InputDim>");
  WriteInt(output, binary, layer.input_dim);
  WriteToken(output, OutputSizeName(layer));
  WriteInt(output, binary, layer.output_dim);
  WriteChunking(output, binary, layer);
  if (!binary) output.Put('\n');
  LayerSpec copy = layer;
  for (const Field& field : FieldsOf(copy)) {
    WriteToken(output, field.name);
    if (bool* const* flag = std::get_if<bool*>(&field.value)) {
      WriteBool(output, binary, **flag);
    } else {
      WriteFloat(output, binary, *std::get<float*>(field.value));
    }
  }
}

}  // namespace hearken
