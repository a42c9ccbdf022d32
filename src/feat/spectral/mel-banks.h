#pragma once
#include <vector>

#include "base/options.h"
#include "feat/spectral/framing.h"

namespace hearken {

struct MelOptions {
  int num_bins = 23;
  float low_freq = 20;     // Hz.
  float high_freq = 0;     // Hz; if not positive, relative to the Nyquist frequency.
  float vtln_low = 100;    // Hz.
  float vtln_high = -500;  // Hz; if negative, relative to the Nyquist frequency.
  bool debug = false;

  void Register(Options& options);
};

// One triangle of the filterbank.
struct MelFilter {
  int first_bin = 0;  // The Fourier bin of weights[0].
  std::vector<float> weights;
  double peak = 0;  // Hz.
};

// Triangles evenly spaced on the mel scale, over Fourier bins 0 to fft_size / 2 - 1. `warp` is
// the factor of vocal tract length normalisation; 1 leaves frequencies alone. Throws UsageError.
std::vector<MelFilter> MakeMelFilters(const MelOptions& options, const Framing& framing,
                                      float warp);

}  // namespace hearken
