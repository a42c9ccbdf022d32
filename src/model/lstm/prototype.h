#pragma once
#include <cstdint>
#include <string>

#include "model/lstm/nnet.h"

namespace hearken {

struct LayerPrototype {
  LayerSpec spec;
  float param_range = 0.02F;  // Weights start uniform within this.
  float forget_bias = 0;      // Unless 0, replaces the forget gates' biases.
};

// Adds a layer with fresh weights, which depend only on the seed and the layer's place.
void AppendLayer(const LayerPrototype& layer, uint64_t seed, Nnet& model);

// Makes a model from one of Eesen's nnet.proto files, which have a layer on each line.
Nnet InitializeModel(const std::string& prototype_name, uint64_t seed);

}  // namespace hearken
