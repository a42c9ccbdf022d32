#include "feat/fbank-frontend.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "feat/causal-cmvn.h"
#include "feat/fbank-stream.h"
#include "feat/transform/cmvn.h"

namespace hearken {
namespace {

FbankOptions WithoutDither(FbankOptions options) {
  options.frame.dither = 0;
  return options;
}

double MeanVariance(const DoubleMatrix& stats) {
  const int dim = stats.cols() - 1;
  double sum = 0;
  for (int col = 0; col < dim; ++col) {
    const double mean = stats(0, col) / CountFrames(stats);
    sum += stats(1, col) / CountFrames(stats) - mean * mean;
  }
  return std::max(sum / dim, 1e-6);
}

// 0 for each frame that is 65 dB below the strongest, and otherwise 1.
std::vector<float> FindSound(ConstMatrixView log_mel) {
  constexpr float kRange = 15;
  std::vector<float> weights(log_mel.rows());
  for (int row = 0; row < log_mel.rows(); ++row) weights[row] = std::ranges::max(log_mel.Row(row));
  const float limit = std::ranges::max(weights) - kRange;
  for (float& weight : weights) weight = weight > limit ? 1 : 0;
  // The frames beside such silence overlap it.
  constexpr int kOverlap = 2;
  std::vector<float> inner = weights;
  for (int row = 0; row < log_mel.rows(); ++row) {
    for (int near = std::max(row - kOverlap, 0);
         near <= std::min(row + kOverlap, log_mel.rows() - 1); ++near)
      inner[row] *= weights[near];
  }
  return std::ranges::max(inner) > 0 ? inner : weights;
}

// Replaces the frames of no weight with the quietest tenth of the others.
void FillSilence(std::span<const float> weights, MatrixView log_mel) {
  std::vector<std::pair<float, int>> levels;
  for (int row = 0; row < log_mel.rows(); ++row) {
    const std::span<const float> frame = log_mel.Row(row);
    if (weights[row] > 0) levels.emplace_back(std::reduce(frame.begin(), frame.end()), row);
  }
  std::ranges::sort(levels);
  levels.resize(levels.size() / 10 + 1);
  for (int row = 0; row < log_mel.rows(); ++row) {
    if (weights[row] == 0)
      std::ranges::copy(log_mel.Row(levels[row % levels.size()].second), log_mel.Row(row).begin());
  }
}

}  // namespace

FbankFrontend::FbankFrontend(const FbankFrontendOptions& options)
    : options_(options), fbank_(WithoutDither(options.features)) {
  constexpr size_t kDitherFrames = 64;
  if (options.input.options.goes_by_speech()) return;
  const size_t length = frame_length() + kDitherFrames * Framing(options.features.frame).shift();
  dither_ = Fbank(options.features).Compute(std::vector<float>(length), 0);
}

int FbankFrontend::frame_length() const {
  return static_cast<int>(sample_rate() * 0.001 * options_.features.frame.frame_length);
}

FrontendOutput FbankFrontend::Compute(std::span<const float> samples, FrontendState& state) const {
  return FromFeatures(ComputeFeatures(samples), state);
}

bool FbankFrontend::is_causal() const {
  const NetInputOptions& input = options_.input.options;
  return input.normalize == Normalization::kCausal && input.deltas_after == InputStep::kNormalize &&
         options_.features.use_log && options_.features.frame.snip_edges;
}

std::unique_ptr<FrontendStream> FbankFrontend::OpenStream() const {
  return is_causal() ? std::make_unique<FbankStream>(options_, fbank_) : nullptr;
}

Matrix FbankFrontend::Spectrogram(std::span<const float> samples) const {
  FbankOptions options = WithoutDither(options_.features);
  options.use_energy = false;
  options.use_log = options.use_power = true;
  return Fbank(options).Compute(samples, 0);
}

Matrix FbankFrontend::ComputeFeatures(std::span<const float> samples) const {
  // Logarithms have a floor, which very quiet audio would reach. A power of two rounds nothing.
  constexpr float kQuiet = 1024;
  if (!options_.features.use_log || options_.input.options.normalize == Normalization::kCausal ||
      std::ranges::any_of(samples, [](float sample) { return !(std::abs(sample) < kQuiet); }))
    return fbank_.Compute(samples, 0);
  float peak = 1e-20F;
  for (const float sample : samples) peak = std::max(peak, std::abs(sample));
  const float gain = std::ldexp(kQuiet, -std::ilogb(peak));
  std::vector<float> louder(samples.size());
  std::ranges::transform(samples, louder.begin(), [&](float sample) { return gain * sample; });
  Matrix feats = fbank_.Compute(louder, 0);
  // A recording's segments must keep their levels beside each other.
  const float shift = (options_.features.use_power ? 2.0F : 1.0F) * std::log(gain);
  for (float& value : feats.values()) value -= shift;
  return feats;
}

// A model that was trained on Kaldi's features knows one level, with dither for its floor. Unless
// its corpus had digital silence, that is filled with the turn's own background.
std::vector<float> FbankFrontend::MatchTrainingLevel(MatrixView turn) const {
  const DoubleMatrix& typical = options_.input.stats;
  std::vector<float> weights = FindSound(turn);
  DoubleMatrix sound;
  AccumulateCmvnStats(turn, sound, weights);
  if (!typical.empty()) {
    const auto shift = static_cast<float>(LevelDifference(sound, typical, 1));
    for (int row = 0; row < turn.rows(); ++row) {
      const std::span<const float> floor = dither_.Row(row % dither_.rows());
      for (int col = 0; col < turn.cols(); ++col)
        turn(row, col) = std::max(turn(row, col), floor[col] - shift);
    }
  }
  if (CountFrames(sound) == turn.rows()) return weights;
  if (!typical.empty()) {
    DoubleMatrix all;
    AccumulateCmvnStats(turn, all);
    const double usual = MeanVariance(typical);
    if (usual * usual > MeanVariance(sound) * MeanVariance(all))
      return std::vector(weights.size(), 1.0F);
  }
  FillSilence(weights, turn);
  return weights;
}

// Gain multiplies features that are not logarithms.
void FbankFrontend::NormalizeLinear(Matrix& feats) const {
  DoubleMatrix own;
  AccumulateCmvnStats(feats, own);
  const DoubleMatrix& typical = options_.input.stats;
  const bool is_global = options_.input.options.normalize == Normalization::kGlobal;
  const auto mean = [](const DoubleMatrix& stats) {
    return std::reduce(stats.Row(0).begin(), stats.Row(0).end() - 1) / CountFrames(stats);
  };
  if (!typical.empty() && mean(own) > 0) {
    const auto gain = static_cast<float>(mean(typical) / mean(own));
    for (float& value : feats.values()) value *= gain;
    own = {};
    AccumulateCmvnStats(feats, own);
    AddCmvnStats(typical, own, std::min(1.0, options_.prior_frames / CountFrames(typical)));
  }
  ApplyCmvn(is_global ? typical : own, options_.input.options.norm_vars, feats);
}

std::vector<float> FbankFrontend::NormalizeAndWeigh(Matrix& feats, FrontendState& state) const {
  if (!AllFinite(feats.values()))
    throw Error("the audio holds NaN or infinity, or is far too loud");
  const NetInputOptions& input = options_.input.options;
  const DoubleMatrix& typical = options_.input.stats;
  if (!options_.features.use_log) {
    NormalizeLinear(feats);
    return {};
  }
  if (input.normalize == Normalization::kSpeech) {
    NormalizeSpeech(typical, options_.prior_frames, input.norm_vars, state.speaker, feats);
    return {};
  }
  if (input.normalize == Normalization::kCausal) {
    CausalCmvn(typical, options_.prior_frames, input.norm_vars).Apply(feats);
    return {};
  }
  // Only digital silence lies this far down. Each turn gets the floor of the training's dither.
  constexpr float kRange = 32;
  const float least = std::ranges::max(feats.values()) - kRange;
  for (float& value : feats.values()) value = std::max(value, least);
  std::vector<float> all_weights;
  for (const SpeakerTurn& turn : FindSpeakerTurns(feats)) {
    const MatrixView rows = feats.View().Rows(turn.begin, turn.end - turn.begin);
    const std::vector<float> weights = MatchTrainingLevel(rows);
    all_weights.insert(all_weights.end(), weights.begin(), weights.end());
    DoubleMatrix stats;
    AccumulateCmvnStats(rows, stats, weights);
    state.speaker.Add(turn, stats);
    if (input.normalize == Normalization::kSpeaker) {
      stats = AddPrior(state.speaker.stats, typical, options_.prior_frames);
    } else if (input.normalize == Normalization::kGlobal) {
      stats = ShiftStats(typical, LevelDifference(typical, state.speaker.stats));
    }
    ApplyCmvn(stats, input.norm_vars, rows);
  }
  return all_weights;
}

void FbankFrontend::Normalize(Matrix& feats, FrontendState& state) const {
  NormalizeAndWeigh(feats, state);
}

FrontendOutput FbankFrontend::FromFeatures(Matrix feats, FrontendState& state) const {
  if (feats.empty()) return {};
  const std::vector<float> weights = NormalizeAndWeigh(feats, state);
  // Digital silence at the ends is left out.
  const int step = options_.input.options.subsample;
  int begin = 0;
  int end = feats.rows();
  if (!weights.empty()) {
    while (weights[begin] == 0) ++begin;
    while (weights[end - 1] == 0) --end;
  }
  begin -= begin % step;
  return {MakeNetInput(feats.View().Rows(begin, end - begin), options_.input.options),
          begin / step};
}

}  // namespace hearken
