#pragma once
#include <cstdint>
#include <span>

#include "feat/spectral/fft-plan.h"
#include "feat/spectral/framing.h"
#include "feat/spectral/mel-banks.h"
#include "matrix/matrix.h"

namespace hearken {

// The part that filterbank, cepstral and PLP features have in common: from samples to the
// output of each mel filter, and the energy of each frame.
struct MelSpectrumArgs {
  const Framing& framing;
  const FftPlan& fft;  // Of framing.fft_size().
  std::span<const MelFilter> filters;
  std::span<const float> samples;  // On the 16-bit scale.
  uint64_t dither_seed;            // A frame's noise depends on this and its index alone.
  bool use_power;                  // Filter the squared magnitude, rather than the magnitude.
  bool use_log;
  bool raw_energy;        // Measure energy before pre-emphasis and the window.
  MatrixView mel;         // [frames, filters]; overwritten.
  MatrixView log_energy;  // [frames, 1], overwritten; or empty.
};

// Works on one frame in each vector lane. Logarithms are floored at ln(2^-23).
void ComputeMelSpectrum(const MelSpectrumArgs& args);

}  // namespace hearken
