#include "feat/spectral/fbank.h"

#include <algorithm>
#include <cmath>

#include "feat/spectral/mel-spectrum.h"

namespace hearken {

void FbankOptions::RegisterForCepstra(Options& options) {
  frame.Register(options);
  mel.Register(options);
  options.Add("energy-floor", &energy_floor, "Least energy, before the log, for --use-energy.");
  options.Add("raw-energy", &raw_energy, "Measure energy before pre-emphasis and the window.");
}

void FbankOptions::Register(Options& options) {
  RegisterForCepstra(options);
  options.Add("use-energy", &use_energy, "Add a column with the log energy of the frame.");
  options.Add("htk-compat", &htk_compat, "Put the energy last instead of first.");
  options.Add("use-log-fbank", &use_log, "Take the logarithm of each filter's output.");
  options.Add("use-power", &use_power, "Filter the power spectrum; if false, the magnitude.");
}

Fbank::Fbank(const FbankOptions& options)
    : options_(options),
      framing_(options.frame),
      fft_(framing_.fft_size()),
      unwarped_filters_(MakeMelFilters(options.mel, framing_, 1)) {
  if (!std::isfinite(options.energy_floor) || options.energy_floor < 0) {
    throw UsageError("--energy-floor={} must be 0 or a positive number", options.energy_floor);
  }
}

Matrix Fbank::Compute(std::span<const float> samples, uint64_t dither_seed, float warp) const {
  Matrix feats(framing_.NumFrames(samples.size()), dim());
  if (feats.empty()) return feats;
  std::vector<MelFilter> warped_filters;
  if (warp != 1) warped_filters = MakeMelFilters(options_.mel, framing_, warp);

  const int bins = options_.mel.num_bins;
  const bool energy_first = options_.use_energy && !options_.htk_compat;
  const MatrixView log_energy =
      options_.use_energy ? feats.View().Cols(energy_first ? 0 : bins, 1) : MatrixView();
  ComputeMelSpectrum({.framing = framing_,
                      .fft = fft_,
                      .filters = warp == 1 ? unwarped_filters_ : warped_filters,
                      .samples = samples,
                      .dither_seed = dither_seed,
                      .use_power = options_.use_power,
                      .use_log = options_.use_log,
                      .raw_energy = options_.raw_energy,
                      .mel = feats.View().Cols(energy_first ? 1 : 0, bins),
                      .log_energy = log_energy});
  if (options_.energy_floor > 0) {
    const float floor = std::log(options_.energy_floor);
    for (int row = 0; row < log_energy.rows(); ++row) {
      log_energy(row, 0) = std::max(log_energy(row, 0), floor);
    }
  }
  return feats;
}

}  // namespace hearken
