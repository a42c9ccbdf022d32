#include "feat/spectral/cepstra.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "feat/spectral/cepstrum-kernel.h"

namespace hearken {
namespace {

using std::numbers::pi;

bool IsPlp(const CepstrumOptions& options) { return options.kind == CepstrumOptions::Kind::kPlp; }

// The energy comes first, and then the log of each filter's power.
FbankOptions ToFbankOptions(const CepstrumOptions& options) {
  options.Check();
  return {.frame = options.fbank.frame,
          .mel = options.fbank.mel,
          .use_energy = true,
          .energy_floor = options.fbank.energy_floor,
          .raw_energy = options.fbank.raw_energy};
}

// The first rows of the orthonormal DCT-II.
Matrix CosineBasis(int rows, int bins) {
  Matrix basis(rows, bins);
  for (int row = 0; row < rows; ++row) {
    for (int bin = 0; bin < bins; ++bin) {
      basis(row, bin) =
          std::sqrt((row == 0 ? 1.0 : 2.0) / bins) * std::cos(pi * row * (bin + 0.5) / bins);
    }
  }
  return basis;
}

// Hermansky's curve of the ear's sensitivity.
double EqualLoudness(double hertz) {
  const double square = hertz * hertz;
  return std::pow(square / (square + 1.6e5), 2) * (square + 1.44e6) / (square + 9.61e6);
}

// From the filters' compressed outputs to an autocorrelation: the inverse transform of an even
// spectrum, in which the outer filters also stand for 0 Hz and the Nyquist frequency.
Matrix AutocorrelationBasis(const CepstrumOptions& options, float warp) {
  MelOptions mel = options.fbank.mel;
  mel.debug = false;  // The filterbank has printed them.
  const std::vector<MelFilter> filters = MakeMelFilters(mel, Framing(options.fbank.frame), warp);
  const int bins = filters.size();
  Matrix basis(options.lpc_order + 1, bins);
  for (int bin = 0; bin < bins; ++bin) {
    const double loudness = std::pow(EqualLoudness(filters[bin].peak), options.compress_factor);
    for (int lag = 0; lag < basis.rows(); ++lag) {
      double weight = 2 * std::cos(pi * lag * (bin + 1) / (bins + 1));
      if (bin == 0) weight += 1;
      if (bin == bins - 1) weight += std::cos(pi * lag);
      basis(lag, bin) = loudness * weight / (2 * (bins + 1));
    }
  }
  return basis;
}

}  // namespace

void CepstrumOptions::Register(Options& options) {
  fbank.RegisterForCepstra(options);
  options.Add("num-ceps", &num_ceps, "Number of cepstral coefficients, counting coefficient 0.");
  options.Add(
      "cepstral-lifter", &lifter,
      "Liftering coefficient, the width of the sine that weights the cepstra; 0 for no liftering.");
  options.Add("use-energy", &use_energy, "Put the log energy in place of coefficient 0.");
  options.Add("htk-compat", &htk_compat,
              IsPlp(*this) ? "Put the energy or coefficient 0 last."
                           : "Put the energy last, or coefficient 0 times the root of 2.");
  if (!IsPlp(*this)) return;
  options.Add("lpc-order", &lpc_order, "Number of poles of the linear predictor.");
  options.Add("compress-factor", &compress_factor, "Exponent that turns power into loudness.");
  options.Add("cepstral-scale", &scale, "Factor for the coefficients, but not the energy.");
}

void CepstrumOptions::Check() const {
  const int bins = fbank.mel.num_bins;
  if (!std::isfinite(lifter) || !std::isfinite(scale)) {
    throw UsageError("--cepstral-lifter and --cepstral-scale must be finite");
  }
  if (!IsPlp(*this)) {
    if (num_ceps >= 1 && num_ceps <= bins) return;
    throw UsageError("--num-ceps={} must be from 1 to --num-mel-bins ({})", num_ceps, bins);
  }
  // The spectrum has only this many points, so a predictor of higher order is undetermined.
  const int64_t points = 2 * (int64_t{bins} + 1);
  if (lpc_order < 1 || lpc_order >= points) {
    throw UsageError("--lpc-order={} must be from 1 to {}, for --num-mel-bins={}", lpc_order,
                     points - 1, bins);
  }
  if (num_ceps < 1 || num_ceps - 1 > lpc_order) {
    throw UsageError("--num-ceps={} must be from 1 to one more than --lpc-order ({})", num_ceps,
                     lpc_order);
  }
  if (!(compress_factor > 0 && compress_factor <= 1)) {
    throw UsageError("--compress-factor={} must be above 0 and at most 1", compress_factor);
  }
}

Cepstra::Cepstra(const CepstrumOptions& options)
    : options_(options),
      fbank_(ToFbankOptions(options)),
      unwarped_basis_(IsPlp(options) ? AutocorrelationBasis(options, 1)
                                     : CosineBasis(options.num_ceps, options.fbank.mel.num_bins)),
      gains_(options.num_ceps, options.scale) {
  for (int i = 0; i < options.num_ceps && options.lifter != 0; ++i) {
    gains_[i] *= 1 + options.lifter / 2 * std::sin(pi * i / options.lifter);
  }
  if (options.htk_compat && !IsPlp(options)) gains_[0] *= std::numbers::sqrt2_v<float>;
}

Matrix Cepstra::Compute(std::span<const float> samples, uint64_t dither_seed, float warp) const {
  const Matrix fbank = fbank_.Compute(samples, dither_seed, warp);
  Matrix feats(fbank.rows(), options_.num_ceps);
  if (feats.empty()) return feats;
  Matrix warped_basis;
  if (IsPlp(options_) && warp != 1) warped_basis = AutocorrelationBasis(options_, warp);
  ComputeCepstra({.log_mel = fbank.View().Cols(1, fbank.cols() - 1),
                  .basis = warped_basis.empty() ? unwarped_basis_ : warped_basis,
                  .predict = IsPlp(options_),
                  .compress_factor = options_.compress_factor,
                  .gains = gains_,
                  .cepstra = feats});
  for (int frame = 0; frame < feats.rows(); ++frame) {
    const std::span<float> row = feats.Row(frame);
    if (options_.use_energy) row[0] = fbank(frame, 0);
    if (options_.htk_compat) std::rotate(row.begin(), row.begin() + 1, row.end());
  }
  return feats;
}

}  // namespace hearken
