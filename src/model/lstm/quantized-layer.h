#pragma once
#include <memory>

#include "model/lstm/layers.h"

namespace hearken {

// A trainable layer of a quantised model. It has only a forward pass, and throws unless the
// backend is the CPU's.
std::unique_ptr<Layer> MakeQuantizedLayer(Backend& backend, const Nnet& model, int index);

}  // namespace hearken
