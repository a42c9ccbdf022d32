#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "base/options.h"
#include "feat/spectral/fft-plan.h"
#include "feat/spectral/framing.h"
#include "feat/spectral/mel-banks.h"
#include "matrix/matrix.h"

namespace hearken {

struct FbankOptions {
  FrameOptions frame;
  MelOptions mel;
  bool use_energy = false;
  float energy_floor = 0;
  bool raw_energy = true;
  bool htk_compat = false;  // Energy is the last column, not the first.
  bool use_log = true;
  bool use_power = true;

  void Register(Options& options);
  void RegisterForCepstra(Options& options);  // Just the framing, filters and measure of energy.
};

// Mel filterbank features with Kaldi's values. Threads may share one.
class Fbank {
 public:
  // Throws UsageError.
  explicit Fbank(const FbankOptions& options);

  const Framing& framing() const { return framing_; }
  int dim() const { return options_.mel.num_bins + (options_.use_energy ? 1 : 0); }

  // Maps samples on the 16-bit scale to [frames, dim()]; audio too short for a frame gives no
  // rows. `warp` is the VTLN factor.
  Matrix Compute(std::span<const float> samples, uint64_t dither_seed, float warp = 1) const;

 private:
  FbankOptions options_;
  Framing framing_;
  FftPlan fft_;
  std::vector<MelFilter> unwarped_filters_;
};

}  // namespace hearken
