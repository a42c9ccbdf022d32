#include "feat/net-input.h"

#include <algorithm>

#include "feat/causal-cmvn.h"
#include "feat/speaker-cmvn.h"
#include "feat/transform/cmvn.h"
#include "feat/transform/deltas.h"
#include "feat/transform/frames.h"
#include "io/file-name.h"
#include "io/files.h"
#include "io/versioned-config.h"

namespace hearken {
namespace {

constexpr int kFormatVersion = 2;

std::string TaggedPath(const std::string& dir, const char* stem, const std::string& tag) {
  return fmt::format("{}/{}{}{}.scp", dir, stem, tag.empty() ? "" : "_", tag);
}

// Splices and subsamples in one pass.
Matrix StackFrames(ConstMatrixView frames, const NetInputOptions& options, int offset, int step) {
  Matrix stacked((frames.rows() - offset + step - 1) / step, frames.cols() * options.stack);
  for (int row = 0; row < stacked.rows(); ++row) {
    for (int n = 0; n < options.stack; ++n) {
      const int frame =
          std::clamp(offset + row * step + n - options.left_context, 0, frames.rows() - 1);
      std::ranges::copy(frames.Row(frame), &stacked(row, n * frames.cols()));
    }
  }
  return stacked;
}

}  // namespace

void NetInputOptions::Register(Options& options) {
  options.Add("normalize", &normalize,
              "Whose statistics normalise the features: speaker (from cmvn.scp), utterance, global "
              "(the training set's), speech (the voiced frames of log filterbanks, at any level), "
              "or causal "
              "(like speech, but from the frames so far).");
  options.Add("norm-vars", &norm_vars, "Normalise variances as well as means.");
  options.Add("delta-order", &delta_order,
              "Time derivatives to append to each frame: 1 for deltas, 2 for delta-deltas too.");
  options.Add("stack", &stack,
              "Consecutive frames that are stacked into one input of the network.");
  options.Add("subsample", &subsample,
              "Frame subsampling factor: the network gets one input for this many frames.");
}

void NetInputOptions::Check() const {
  if (delta_order < 0 || delta_order > 4) throw UsageError("--delta-order must be from 0 to 4");
  if (std::min(stack, subsample) < 1 || std::max(stack, subsample) > 64) {
    throw UsageError("--stack and --subsample must be from 1 to 64");
  }
}

void NetInputRecipe::Normalize(const DoubleMatrix& speaker_stats, Matrix& feats) const {
  if (options.normalize == Normalization::kSpeech) {
    SpeakerHistory none;
    return NormalizeSpeech(stats, kDefaultPriorFrames, options.norm_vars, none, feats);
  }
  if (options.normalize == Normalization::kCausal)
    return CausalCmvn(stats, kDefaultPriorFrames, options.norm_vars).Apply(feats);
  DoubleMatrix own;
  if (options.normalize == Normalization::kUtterance) AccumulateCmvnStats(feats, own);
  ApplyCmvn(options.normalize == Normalization::kSpeaker  ? speaker_stats
            : options.normalize == Normalization::kGlobal ? stats
                                                          : own,
            options.norm_vars, feats);
}

NetInputRecipe NetInputRecipe::Read(const std::string& model_dir) {
  const std::string path = model_dir + "/input.conf";
  if (!FileExists(path)) throw Error("{} is missing; name a directory that net-train made", path);
  NetInputRecipe recipe;
  Options options;
  recipe.options.Register(options);
  ReadVersionedConfig(path, kFormatVersion, options);
  try {
    recipe.options.Check();
  } catch (const UsageError& error) {
    throw Error("{}: {}", path, error.what());
  }
  if (recipe.options.needs_stats()) {
    recipe.stats = ReadObject<DoubleMatrix>(AsFileName(model_dir + "/global.cmvn"));
  }
  return recipe;
}

void NetInputRecipe::Write(const std::string& model_dir) const {
  if (!stats.empty()) {
    WriteObject(AsFileName(model_dir + "/global.cmvn"), true, stats);
  }
  NetInputOptions copy = options;
  Options list;
  copy.Register(list);
  WriteVersionedConfig(model_dir + "/input.conf", kFormatVersion, list);
}

void AccumulateTrainingStats(Normalization normalize, ConstMatrixView feats, DoubleMatrix& stats) {
  const bool by_speech = NetInputOptions{normalize}.goes_by_speech();
  // Given no frames, this only checks the size.
  AccumulateCmvnStats(by_speech ? feats.Rows(0, 0) : feats, stats);
  if (by_speech) AccumulateTypicalSpeech(Matrix(feats), stats);
}

std::string FeatsPath(const std::string& data_dir, const std::string& tag) {
  return TaggedPath(data_dir, "feats", tag);
}

Normalizer::Normalizer(NetInputRecipe recipe, const std::string& data_dir, const std::string& tag)
    : recipe_(std::move(recipe)),
      speakers_path_(data_dir + "/utt2spk"),
      stats_path_(TaggedPath(data_dir, "cmvn", tag)) {
  if (recipe_.options.normalize != Normalization::kSpeaker) return;
  if (!FileExists(stats_path_)) {
    throw Error("{} is missing, and --normalize=speaker needs it; run steps/compute_cmvn_stats.sh",
                stats_path_);
  }
  speakers_.emplace("ark:" + speakers_path_);
  stats_.emplace("scp:" + stats_path_);
}

void Normalizer::Apply(const std::string& key, Matrix& feats) {
  if (!speakers_ || !stats_) return recipe_.Normalize({}, feats);
  const std::string* speaker = speakers_->Find(key);
  if (speaker == nullptr) throw Error("it is not in {}; run fix-data-dir", speakers_path_);
  const DoubleMatrix* stats = stats_->Find(*speaker);
  if (stats == nullptr) {
    throw Error("its speaker {} is not in {}; run steps/compute_cmvn_stats.sh again", *speaker,
                stats_path_);
  }
  recipe_.Normalize(*stats, feats);
}

Matrix MakeNetInput(ConstMatrixView normalized, const NetInputOptions& options, int offset) {
  const DeltaOptions deltas{.order = options.delta_order};
  switch (options.deltas_after) {
    case InputStep::kNormalize:
      return StackFrames(AddDeltas(normalized, deltas), options, offset, options.subsample);
    case InputStep::kStack:
      return SubsampleFrames(AddDeltas(StackFrames(normalized, options, 0, 1), deltas),
                             options.subsample, offset);
    case InputStep::kSubsample:
      break;
  }
  return AddDeltas(StackFrames(normalized, options, offset, options.subsample), deltas);
}

}  // namespace hearken
