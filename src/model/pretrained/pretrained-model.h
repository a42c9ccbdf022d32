#pragma once
#include <optional>
#include <string>

#include "model/acoustic-model.h"
#include "model/pretrained/encoder-arrays.h"
#include "model/pretrained/encoder-config.h"

namespace hearken {

// The acoustic part of a model directory that holds a pretrained encoder: model.conf and
// encoder.safetensors. Or the same while its weights are still in a checkpoint.
struct PretrainedModel {
  EncoderConfig config;
  // The default. With kInt8 a directory's weights are quantised, and run in no other.
  Precision precision = Precision::kInt8;
  ArraySource weights = {};

  // Whether the directory's model.conf is of this kind.
  static bool IsIn(const std::string& directory);
  static bool HasWeights(const std::string& directory);

  static PretrainedModel ReadConfig(const std::string& directory);
  void OpenWeights(const std::string& directory);

  void WriteConfig(const std::string& directory) const;
  void WriteWeights(const std::string& directory, int threads) const;

  // With a `layer`, the encoder gives the features after that many blocks, and loads no others.
  AcousticModel Load(Backend& backend, std::optional<int> layer = {}) const;
};

}  // namespace hearken
