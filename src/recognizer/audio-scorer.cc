#include "recognizer/audio-scorer.h"

#include <algorithm>

#include "feat/transform/cmvn.h"
#include "feat/transform/deltas.h"
#include "feat/transform/frames.h"
#include "matrix/cpu/row-kernel.h"
#include "model/priors.h"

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

void AcousticModel::AddTypicalSpeaker(DoubleMatrix& own) const {
  if (stats.empty()) return;
  AddAtMost(features.use_log ? MatchVolume(stats, own) : stats, prior_frames, own);
}

AudioScorer::AudioScorer(const AcousticModel& model, Backend& backend)
    : model_(model),
      fbank_(model.features),
      scorer_(backend, model.network, true, {}),
      log_priors_(ScaledLogPriors(model.label_counts,
                                  {.class_frame_counts = {}, .prior_scale = model.prior_scale})) {}

Matrix AudioScorer::Score(std::span<const float> samples) {
  const Matrix input = MakeInput(samples);
  return std::move(ScoreInputs({&input, 1}).front());
}

DoubleMatrix AudioScorer::ChooseStats(const Matrix& feats, DoubleMatrix* history) const {
  // Older speech fades, since a recording's speaker may change.
  constexpr double kRememberedFrames = 2000;
  if (model_.input.normalize == "global") return model_.stats;
  DoubleMatrix stats;
  AccumulateCmvnStats(feats, stats);
  if (model_.input.normalize == "utterance") return stats;
  if (history != nullptr) {
    AddAtMost(*history, kRememberedFrames, stats);
    *history = stats;
  }
  model_.AddTypicalSpeaker(stats);
  return stats;
}

Matrix AudioScorer::MakeInput(std::span<const float> samples, DoubleMatrix* history) const {
  return PrepareFeatures(fbank_.Compute(samples, 0), history);
}

Matrix AudioScorer::PrepareFeatures(Matrix feats, DoubleMatrix* history) const {
  if (feats.empty()) return {};
  if (!AllFinite(feats.values()))
    throw Error("the audio holds NaN or infinity, or is far too loud");
  const NetInputOptions& input = model_.input;
  ApplyCmvn(ChooseStats(feats, history), input.norm_vars, feats);
  const auto add_deltas_after = [&](std::string_view step) {
    if (model_.deltas_after == step) feats = AddDeltas(feats, {.order = input.delta_order});
  };
  add_deltas_after("normalize");
  feats = SpliceFrames(feats, model_.left_context, input.stack - 1 - model_.left_context);
  add_deltas_after("stack");
  feats = SubsampleFrames(feats, input.subsample, 0);
  add_deltas_after("subsample");
  return feats;
}

std::vector<Matrix> AudioScorer::ScoreInputs(std::span<const Matrix> inputs) {
  std::vector<ConstMatrixView> views;
  for (const Matrix& input : inputs) {
    if (!input.empty()) views.push_back(input);
  }
  std::vector<Matrix> found = scorer_.Score(views, std::vector<std::string>(views.size(), "audio"));
  std::vector<Matrix> scores(inputs.size());
  for (size_t i = 0, next = 0; i < inputs.size(); ++i) {
    if (!inputs[i].empty()) scores[i] = std::move(found[next++]);
  }
  return scores;
}

void AudioScorer::ApplyPriors(Matrix& scores) const {
  // Stands for minus infinity, which the vector code does not take.
  constexpr float kImpossible = -1e4F;
  const cpu::RowKernel kernel = cpu::GetRowKernel();
  for (int frame = 0; frame < scores.rows(); ++frame) {
    const std::span<float> row = scores.Row(frame);
    for (size_t i = 0; i < row.size(); ++i) row[i] = std::max(row[i] - log_priors_[i], kImpossible);
    kernel.activate(Activation::kLogSoftmax, row.data(), scores.cols(), row.data());
  }
}

}  // namespace hearken
