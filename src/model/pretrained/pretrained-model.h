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

  // With a value, this is only so many blocks, with no output layer.
  std::optional<int> kept_blocks = {};

  // Whether the directory's model.conf is of this kind.
  static bool IsIn(const std::string& directory);
  static std::string WeightsPath(const std::string& directory);

  // `more` has any other settings of the file.
  static PretrainedModel ReadConfigFile(const std::string& path, const Options& more);
  static PretrainedModel ReadConfig(const std::string& directory);
  void OpenWeights(const std::string& directory);

  void WriteConfigFile(const std::string& path, const Options& more) const;
  void WriteConfig(const std::string& directory) const;
  void WriteWeights(const std::string& directory, int threads) const;

  int blocks() const { return kept_blocks.value_or(config.layers); }
  // Differs between models of one size, as it covers their norms' weights.
  uint32_t Fingerprint() const;

  // With `layers`, in rising order, the encoder gives the features after each of those numbers of
  // blocks, side by side, and loads no later ones.
  AcousticModel Load(Backend& backend, const std::vector<int>& layers = {}) const;
};

}  // namespace hearken
