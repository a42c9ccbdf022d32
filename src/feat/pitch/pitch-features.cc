#include "feat/pitch/pitch-features.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "base/random.h"
#include "feat/transform/deltas.h"

namespace hearken {
namespace {

constexpr int kMaxDelay = 1000;

// The paper's fit of the log odds of voicing.
double VoicingProbability(double nccf) {
  const double a = std::min(std::abs(nccf), 1.0);
  const double log_odds = -5.2 + 5.4 * std::exp(7.5 * (a - 1)) + 4.8 * a - 2 * std::exp(-10 * a) +
                          4.2 * std::exp(20 * (a - 1));
  return 1 / (1 + std::exp(-log_odds));
}

// The paper's warp, which makes the correlation roughly Gaussian.
double VoicingFeature(double nccf) {
  return std::pow(1.0001 - std::clamp(nccf, -1.0, 1.0), 0.15) - 1;
}

// Box and Muller's method.
double Gaussian(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.Uniform()));
  return radius * std::cos(2 * std::numbers::pi * random.Uniform());
}

Matrix LogPitch(ConstMatrixView raw) {
  if (raw.cols() != 2) {
    throw Error("it has {} columns, not the 2 that compute-kaldi-pitch-feats writes", raw.cols());
  }
  Matrix log_pitch(raw.rows(), 1);
  for (int frame = 0; frame < raw.rows(); ++frame) {
    log_pitch(frame, 0) = std::log(raw(frame, 1));
    if (!std::isfinite(raw(frame, 0)) || !std::isfinite(log_pitch(frame, 0))) {
      throw Error(
          "frame {} has the correlation {} and the pitch {} Hz; give it the unchanged output of "
          "compute-kaldi-pitch-feats",
          frame, raw(frame, 0), raw(frame, 1));
    }
  }
  return log_pitch;
}

// The mean around each frame, weighted by the probability of voicing.
std::vector<double> LocalMeans(ConstMatrixView raw, const Matrix& log_pitch, int64_t left,
                               int64_t right) {
  const int frames = raw.rows();
  std::vector<double> weights(frames + 1);  // These two sum all the frames before their index.
  std::vector<double> sums(frames + 1);
  for (int frame = 0; frame < frames; ++frame) {
    const double weight = VoicingProbability(raw(frame, 0));
    weights[frame + 1] = weights[frame] + weight;
    sums[frame + 1] = sums[frame] + weight * log_pitch(frame, 0);
  }
  std::vector<double> means(frames);
  for (int frame = 0; frame < frames; ++frame) {
    const int64_t begin = std::max<int64_t>(0, frame - left);
    const int64_t end = std::min<int64_t>(frames, frame + right + 1);
    means[frame] = (sums[end] - sums[begin]) / (weights[end] - weights[begin]);
  }
  return means;
}

}  // namespace

void PitchFeatureOptions::Register(Options& options) {
  options.Add("add-pov-feature", &add_voicing, "Write the probability-of-voicing (POV) feature.");
  options.Add("add-normalized-log-pitch", &add_normalized_log_pitch,
              "Write the log pitch, less its mean over the voiced frames nearby.");
  options.Add("add-delta-pitch", &add_delta_pitch, "Write the time derivative of the log pitch.");
  options.Add("add-raw-log-pitch", &add_raw_log_pitch, "Write the log pitch itself.");
  options.Add("pov-scale", &voicing_scale, "Factor for the probability-of-voicing feature.");
  options.Add("pov-offset", &voicing_offset,
              "Added to the probability-of-voicing feature, after --pov-scale.");
  options.Add("pitch-scale", &pitch_scale, "Factor for the normalised log pitch.");
  options.Add("normalization-left-context", &left_context,
              "Earlier frames in the window whose mean is subtracted from the log pitch.");
  options.Add("normalization-right-context", &right_context,
              "Later frames in the window whose mean is subtracted from the log pitch.");
  options.Add("delta-pitch-scale", &delta_scale, "Factor for the delta pitch.");
  options.Add("delta-pitch-noise-stddev", &delta_noise,
              "Standard deviation of the noise added to the delta pitch before scaling, which "
              "hides the tracker's steps.");
  options.Add("delta-window", &delta_window, "Frames of context on each side for the delta pitch.");
  options.Add("delay", &delay, "Put this many copies of the first frame before the rest.");
}

void PitchFeatureOptions::Check() const {
  if (!add_voicing && !add_normalized_log_pitch && !add_delta_pitch && !add_raw_log_pitch) {
    throw UsageError("every --add- option is false, which leaves nothing to write");
  }
  if (left_context < 0 || right_context < 0) {
    throw UsageError("--normalization-left-context and -right-context must not be negative");
  }
  if (delay < 0 || delay > kMaxDelay) {
    throw UsageError("--delay={} must be from 0 to {}", delay, kMaxDelay);
  }
  if (delta_noise < 0) {
    throw UsageError("--delta-pitch-noise-stddev={} must not be negative", delta_noise);
  }
  if (!std::isfinite(voicing_scale + voicing_offset + pitch_scale + delta_scale + delta_noise)) {
    throw UsageError("the scales, --pov-offset and --delta-pitch-noise-stddev must be finite");
  }
  DeltaOptions{.window = delta_window}.Check();
}

Matrix MakePitchFeatures(ConstMatrixView raw, const PitchFeatureOptions& options,
                         uint64_t noise_seed) {
  options.Check();
  const Matrix log_pitch = LogPitch(raw);
  if (log_pitch.empty()) return {};
  const std::vector<double> means =
      LocalMeans(raw, log_pitch, options.left_context, options.right_context);
  const Matrix deltas = AddDeltas(log_pitch, {.order = 1, .window = options.delta_window});

  const int rows = raw.rows() + options.delay;
  std::vector<float> values;
  for (int row = 0; row < rows; ++row) {
    const int frame = std::max(0, row - options.delay);
    if (options.add_voicing) {
      values.push_back(options.voicing_scale * VoicingFeature(raw(frame, 0)) +
                       options.voicing_offset);
    }
    if (options.add_normalized_log_pitch) {
      values.push_back(options.pitch_scale * (log_pitch(frame, 0) - means[frame]));
    }
    if (options.add_delta_pitch) {
      Random random(DeriveSeed(noise_seed, frame));
      values.push_back(options.delta_scale *
                       (deltas(frame, 1) + options.delta_noise * Gaussian(random)));
    }
    if (options.add_raw_log_pitch) values.push_back(log_pitch(frame, 0));
  }
  const int cols = values.size() / rows;
  return {rows, cols, std::move(values)};
}

}  // namespace hearken
