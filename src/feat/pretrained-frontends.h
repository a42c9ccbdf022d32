#pragma once
#include <vector>

#include "feat/frontend.h"
#include "feat/spectral/fft-plan.h"
#include "feat/spectral/framing.h"
#include "feat/spectral/mel-banks.h"

namespace hearken {

// The front ends of pretrained encoders give the values of their extractors in Hugging Face's
// transformers, but for audio that peaks below -30 dBFS. Those extractors add small constants that
// would drown it, so it is amplified first. Digital silence stays out of the bands' statistics too.

struct LogMelOptions {
  int sample_rate = 16000;
  int bands = 80;
  int window = 400;  // Samples.
  int hop = 160;
  float preemphasis = 0.97F;
};

// NeMo's features: centred frames, Slaney's mel filters, and each band normalised over the segment.
class LogMelFrontend final : public Frontend {
 public:
  explicit LogMelFrontend(const LogMelOptions& options);

  int sample_rate() const override { return options_.sample_rate; }
  int frame_step() const override { return options_.hop; }
  int frame_length() const override { return 2 * options_.hop; }  // A variance needs two rows.
  bool needs_even_level() const override { return true; }
  FrontendOutput Compute(std::span<const float> samples, FrontendState& state) const override;
  Matrix Spectrogram(std::span<const float> samples) const override;

 private:
  LogMelOptions options_;
  Framing framing_;
  FftPlan fft_;
  std::vector<MelFilter> filters_;
};

// wav2vec2's input: a row for each sample, perhaps with a mean of 0 and a variance of 1.
class WaveformFrontend final : public Frontend {
 public:
  WaveformFrontend(int sample_rate, int fewest_samples, bool normalizes)
      : rate_(sample_rate), fewest_(fewest_samples), normalizes_(normalizes) {}

  int sample_rate() const override { return rate_; }
  int frame_step() const override { return 1; }
  int frame_length() const override { return fewest_; }
  FrontendOutput Compute(std::span<const float> samples, FrontendState& state) const override;
  Matrix Spectrogram(std::span<const float> samples) const override;

 private:
  int rate_;
  int fewest_;
  bool normalizes_;
};

}  // namespace hearken
