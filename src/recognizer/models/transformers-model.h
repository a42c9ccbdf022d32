#pragma once
#include <string>

#include "lexicon/token-list.h"
#include "model/pretrained/pretrained-model.h"

namespace hearken {

// A model in the layout of Hugging Face's transformers, with all but its weights read.
class TransformersModel {
 public:
  // `adapter` is from FindAdapter, or empty for the weights as they were saved.
  TransformersModel(ModelFolder folder, std::string adapter);

  // The model's own code for a language; empty if it has no adapters.
  static std::string FindAdapter(const ModelFolder& folder, const std::string& language);

  // Whether it has adapters, of which none was chosen.
  bool could_choose_adapter() const {
    return config_.encoder.wav2vec2.adapter > 0 && adapter_.empty();
  }

  // As its model card has it; empty if that does not say.
  static std::string FindLicence(const ModelFolder& folder);
  // That of its adapter or its card, for the text rules; empty unless there is just one.
  std::string FindLanguage() const;

  // Its weights are fetched, and checked as they are read.
  PretrainedModel Open(Precision precision) const;

  // All of a model directory but the weights, with a graph that has no language model.
  void WriteDirectory(const std::string& directory, Precision precision) const;

 private:
  TokenList ReadTokens();

  ModelFolder folder_;
  std::string adapter_;
  TransformersConfig config_;
  TokenList tokens_;
};

}  // namespace hearken
