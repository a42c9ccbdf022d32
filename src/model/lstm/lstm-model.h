#pragma once
#include <optional>
#include <string>
#include <vector>

#include "feat/fbank-frontend.h"
#include "model/acoustic-model.h"
#include "model/lstm/frozen-encoder.h"
#include "model/lstm/inference-nnet.h"

namespace hearken {

// The acoustic part of a model directory, as it is stored: filterbanks or a frozen encoder, one of
// Eesen's networks, and the units' priors.
struct LstmModel {
  FbankFrontendOptions frontend;  // With an `encoder`, only its `input` has a use.
  std::optional<FrozenEncoder> encoder;
  InferenceNnet network;
  std::vector<float> label_counts;
  float prior_scale = 1;

  int sample_rate() const;
  int feature_dim() const;
  double frame_shift() const;  // Of the network's outputs, in seconds.

  // Throws Error unless the parts fit each other and that many tokens.
  void Check(int tokens) const;

  static LstmModel Read(const std::string& directory);
  // tokens.txt must be there already, as model.conf vouches for it. Other files are left alone.
  void Write(const std::string& directory) const;

  // Packs the network for the backend.
  AcousticModel Load(Backend& backend) const;
};

// The statistics of a typical speaker of a data directory, from its cmvn.scp.
DoubleMatrix ReadTypicalSpeaker(const std::string& data_dir);

// What net-train left in `experiment`. `train_data` may be empty, and is read only if it
// normalised by speaker.
LstmModel ReadTrainedModel(const std::string& experiment, const FbankOptions& features,
                           const std::string& train_data);

}  // namespace hearken
