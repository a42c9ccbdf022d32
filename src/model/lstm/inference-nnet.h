#pragma once
#include <vector>

#include "matrix/cpu/int8/ops.h"
#include "matrix/open-backend.h"
#include "model/lstm/nnet.h"

namespace hearken {

struct QuantizedWeights {
  std::vector<int8::LayerWeights> layers;  // Empty for a layer with no weights.
};

// The model with 8-bit matrices, for inference on the CPU. A quantised model is returned as it is.
Nnet Quantize(const Nnet& model);

// A model of floats with the weights that a quantised one stands for.
Nnet Dequantize(const Nnet& model);

// The options to run `model` with: a quantised one turns --use-gpu=optional to no, and refuses yes.
BackendOptions DeviceFor(const Nnet& model, BackendOptions options);

}  // namespace hearken
