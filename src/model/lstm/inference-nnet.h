#pragma once
#include <string>
#include <vector>

#include "model/lstm/nnet.h"
#include "model/weights.h"

namespace hearken {

// A network that is only to be run, and so may be quantised. Copies share the weights.
struct InferenceNnet {
  InferenceNnet() = default;
  // Drops the accumulators.
  explicit InferenceNnet(Nnet nnet);

  int input_dim() const { return layers.front().input_dim; }
  int output_dim() const { return layers.back().output_dim; }
  bool is_quantized() const { return weights.precision() == Precision::kInt8; }

  // As in "layer2.forward.bias".
  static std::string ArrayName(size_t layer, const ArrayShape& array);
  WeightMatrix GetMatrix(size_t layer, const ArrayShape& array) const;
  std::span<const float> GetVector(size_t layer, const ArrayShape& array) const;

  // With 8-bit matrices.
  InferenceNnet Quantized() const;
  // With the floats that quantised weights stand for.
  Nnet ToNnet() const;

  std::vector<LayerSpec> layers;
  Weights weights;
};

}  // namespace hearken
