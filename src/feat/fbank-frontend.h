#pragma once
#include "feat/frontend.h"
#include "feat/net-input.h"
#include "feat/spectral/fbank.h"

namespace hearken {

struct FbankFrontendOptions {
  FbankOptions features;  // With the sample rate.
  // With Normalization::kSpeaker its statistics are a typical speaker's, and count as
  // `prior_frames` frames beside the audio's own; then they may be empty.
  NetInputRecipe input;
  float prior_frames = 100;

  int sample_rate() const { return static_cast<int>(features.frame.sample_frequency); }
  int frame_step() const { return Framing(features.frame).shift() * input.options.subsample; }
  double frame_shift() const {
    return static_cast<double>(frame_step()) / sample_rate();
  }  // Seconds.
};

// Kaldi's filterbanks with CMVN, deltas and stacking. Training stores the results of the first two
// steps below, and augments the features between normalisation and MakeNetInput.
class FbankFrontend final : public Frontend {
 public:
  explicit FbankFrontend(const FbankFrontendOptions& options)
      : options_(options), fbank_(options.features) {}

  int sample_rate() const override { return options_.sample_rate(); }
  int frame_step() const override { return frame_step_; }
  int frame_length() const override;
  Matrix Compute(std::span<const float> samples, FrontendState& state) const override;
  Matrix Spectrogram(std::span<const float> samples) const override;

  // The steps of Compute.
  Matrix ComputeFeatures(std::span<const float> samples, uint64_t dither_seed) const;
  // The best guess at the statistics of an unknown speaker, of whom `own` has a segment.
  DoubleMatrix EstimateSpeaker(DoubleMatrix own, FrontendState& state) const;
  Matrix FromFeatures(Matrix feats, FrontendState& state) const;

 private:
  FbankFrontendOptions options_;
  Fbank fbank_;
  int frame_step_ = options_.frame_step();
};

}  // namespace hearken
