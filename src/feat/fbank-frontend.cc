#include "feat/fbank-frontend.h"

#include <algorithm>

#include "feat/transform/cmvn.h"

namespace hearken {
namespace {

double CountOf(const DoubleMatrix& stats) { return stats(0, stats.cols() - 1); }

// Adds `source`, scaled so that it counts as at most `frames` frames.
void AddAtMost(const DoubleMatrix& source, double frames, DoubleMatrix& target) {
  if (!source.empty()) AddCmvnStats(source, target, std::min(1.0, frames / CountOf(source)));
}

// The typical speaker's statistics of log energies, at the volume of the audio that gave `own`.
DoubleMatrix MatchVolume(DoubleMatrix typical, const DoubleMatrix& own) {
  const int dim = own.cols() - 1;
  const double count = CountOf(typical);
  double shift = 0;
  for (int col = 0; col < dim; ++col) {
    shift += (own(0, col) / CountOf(own) - typical(0, col) / count) / dim;
  }
  for (int col = 0; col < dim; ++col) {
    typical(1, col) += shift * (2 * typical(0, col) + shift * count);
    typical(0, col) += shift * count;
  }
  return typical;
}

}  // namespace

int FbankFrontend::frame_length() const {
  return static_cast<int>(sample_rate() * 0.001 * options_.features.frame.frame_length);
}

Matrix FbankFrontend::Compute(std::span<const float> samples, FrontendState& state) const {
  return FromFeatures(ComputeFeatures(samples, 0), state);
}

Matrix FbankFrontend::Spectrogram(std::span<const float> samples) const {
  FbankOptions options = options_.features;
  options.use_energy = false;
  options.use_log = options.use_power = true;
  return Fbank(options).Compute(samples, 0);
}

Matrix FbankFrontend::ComputeFeatures(std::span<const float> samples, uint64_t dither_seed) const {
  return fbank_.Compute(samples, dither_seed);
}

DoubleMatrix FbankFrontend::EstimateSpeaker(DoubleMatrix own, FrontendState& state) const {
  // Older speech fades, since a recording's speaker may change.
  constexpr double kRememberedFrames = 2000;
  AddAtMost(state.cmvn_stats, kRememberedFrames, own);
  state.cmvn_stats = own;
  if (const DoubleMatrix& typical = options_.input.stats; !typical.empty()) {
    AddAtMost(options_.features.use_log ? MatchVolume(typical, own) : typical,
              options_.prior_frames, own);
  }
  return own;
}

Matrix FbankFrontend::FromFeatures(Matrix feats, FrontendState& state) const {
  if (feats.empty()) return {};
  if (!AllFinite(feats.values()))
    throw Error("the audio holds NaN or infinity, or is far too loud");
  DoubleMatrix speaker;
  if (options_.input.options.normalize == Normalization::kSpeaker) {
    AccumulateCmvnStats(feats, speaker);
    speaker = EstimateSpeaker(std::move(speaker), state);
  }
  options_.input.Normalize(speaker, feats);
  return MakeNetInput(feats, options_.input.options);
}

}  // namespace hearken
