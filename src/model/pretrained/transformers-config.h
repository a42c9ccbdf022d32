#pragma once
#include "model/pretrained/encoder-config.h"
#include "model/pretrained/model-folder.h"

namespace hearken {

// A model's config.json and its feature extractor's settings, with transformers' defaults.
struct TransformersConfig {
  // Throws Error, naming the setting, for one that Hearken cannot honour.
  static TransformersConfig Read(const ModelFolder& folder);

  EncoderConfig encoder;
  // What only the conversion of the weights needs.
  std::string prefix;  // Of the encoder's tensors.
  bool has_linear_biases = true;
  bool has_convolution_biases = true;
  bool scales_input = false;
};

}  // namespace hearken
