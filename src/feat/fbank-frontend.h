#pragma once
#include "feat/frontend.h"
#include "feat/net-input.h"
#include "feat/spectral/fbank.h"

namespace hearken {

struct FbankFrontendOptions {
  FbankOptions features;  // With the sample rate.
  // Unless it normalises globally, its statistics are a typical speaker's, and count as
  // `prior_frames` frames beside the audio's own; then they may be empty.
  NetInputRecipe input;
  float prior_frames = kDefaultPriorFrames;

  int sample_rate() const { return static_cast<int>(features.frame.sample_frequency); }
  int frame_step() const { return Framing(features.frame).shift() * input.options.subsample; }
  double frame_shift() const {
    return static_cast<double>(frame_step()) / sample_rate();
  }  // Seconds.
};

// Kaldi's filterbanks with CMVN, deltas and stacking. The audio's gain does not change the result.
class FbankFrontend final : public Frontend {
 public:
  explicit FbankFrontend(const FbankFrontendOptions& options);

  int sample_rate() const override { return options_.sample_rate(); }
  int frame_step() const override { return frame_step_; }
  int frame_length() const override;
  FrontendOutput Compute(std::span<const float> samples, FrontendState& state) const override;
  bool is_causal() const override;
  std::unique_ptr<FrontendStream> OpenStream() const override;
  Matrix Spectrogram(std::span<const float> samples) const override;

  // The steps of Compute. Training augments the features between Normalize and MakeNetInput.
  Matrix ComputeFeatures(std::span<const float> samples) const;
  void Normalize(Matrix& feats, FrontendState& state) const;
  FrontendOutput FromFeatures(Matrix feats, FrontendState& state) const;

 private:
  // Returns the weight of each frame in the statistics, or none if all count.
  std::vector<float> NormalizeAndWeigh(Matrix& feats, FrontendState& state) const;
  std::vector<float> MatchTrainingLevel(MatrixView turn) const;
  void NormalizeLinear(Matrix& feats) const;

  FbankFrontendOptions options_;
  Fbank fbank_;    // Without dither, whose level would be fixed.
  Matrix dither_;  // The features of dither alone, or none.
  int frame_step_ = options_.frame_step();
};

}  // namespace hearken
