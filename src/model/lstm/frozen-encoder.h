#pragma once

#include <string>

#include "feat/net-input.h"
#include "model/lstm/inference-nnet.h"
#include "model/lstm/layer-mix.h"
#include "model/pretrained/pretrained-model.h"

namespace hearken {

// The first blocks of a pretrained encoder, whose features take the place of filterbanks. In a
// model directory it is encoder.conf, encoder.safetensors, layers.mat and model-card.md.
struct FrozenEncoder {
  PretrainedModel source;
  LayerMix mix = {};
  int repeat = 1;  // Each frame is given so many times.
  std::string model_card =
      {};  // Licences such as CC BY ask that its credits stay with the weights.

  int feature_dim() const { return source.config.width; }
  int frame_step() const { return source.config.frame_step() / repeat; }  // In samples.

  // The largest `repeat` that the encoder allows, for frames of at least that many seconds.
  int RepeatFor(double frame_shift) const;

  static bool IsIn(const std::string& directory);
  static FrozenEncoder Read(const std::string& directory);
  void ReadCard(const std::string& directory);
  // With only the blocks that the mix needs.
  void Write(const std::string& directory) const;
  static void Remove(const std::string& directory);

  // The encoder, with a network that takes its features.
  AcousticModel Load(Backend& backend, const NetInputRecipe& input,
                     const InferenceNnet& network) const;
};

}  // namespace hearken
