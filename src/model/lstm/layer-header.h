#pragma once
#include <string>
#include <string_view>

#include "io/input.h"
#include "io/output.h"
#include "model/lstm/nnet.h"

// What a layer starts with, in a prototype and in a model file alike.
namespace hearken {

// As in "<BiLstmParallel>".
std::string_view LayerMarker(const LayerSpec& layer);

// "layer 2 (<Tanh>)", for messages.
std::string LayerName(size_t index, const LayerSpec& layer);

// Throws if the marker is unknown.
LayerSpec LayerFromMarker(std::string_view marker);

// Reads "<InputDim> n <OutputDim> n", or <CellDim> for the second.
void ReadLayerSizes(Input& input, bool binary, LayerSpec& layer);

// Reads the value of the field that `name` starts. False if this type has no such field.
bool ReadLayerField(Input& input, bool binary, std::string_view name, LayerSpec& layer);

// Marker, sizes and fields.
void WriteLayerHeader(Output& output, bool binary, const LayerSpec& layer);

// What follows the sizes of a <StreamingBiLstm>, and is part of them; nothing for another layer.
void ReadChunking(Input& input, bool binary, LayerSpec& layer);
void WriteChunking(Output& output, bool binary, const LayerSpec& layer);

}  // namespace hearken
