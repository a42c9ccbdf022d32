#include "feat/net-input.h"

#include <algorithm>

#include "feat/transform/cmvn.h"
#include "feat/transform/deltas.h"
#include "io/file-name.h"
#include "io/files.h"
#include "io/versioned-config.h"

namespace hearken {
namespace {

constexpr int kFormatVersion = 1;

std::string TaggedPath(const std::string& dir, const char* stem, const std::string& tag) {
  return fmt::format("{}/{}{}{}.scp", dir, stem, tag.empty() ? "" : "_", tag);
}

}  // namespace

void NetInputOptions::Register(Options& options) {
  options.Add("normalize", &normalize,
              "Whose statistics normalise the features: speaker (from cmvn.scp), utterance, or "
              "global (the training set's). The last two need no speaker statistics.");
  options.Add("norm-vars", &norm_vars, "Normalise variances as well as means.");
  options.Add("delta-order", &delta_order, "Time derivatives to append to each frame.");
  options.Add("stack", &stack, "Neighbouring frames joined into one input.");
  options.Add("subsample", &subsample, "Frames from one input to the next.");
}

void NetInputOptions::Check() const {
  if (normalize != "speaker" && normalize != "utterance" && normalize != "global") {
    throw UsageError("--normalize must be speaker, utterance or global, not '{}'", normalize);
  }
  if (delta_order < 0 || delta_order > 4) throw UsageError("--delta-order must be from 0 to 4");
  if (std::min(stack, subsample) < 1 || std::max(stack, subsample) > 64) {
    throw UsageError("--stack and --subsample must be from 1 to 64");
  }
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
  if (recipe.options.normalize == "global") {
    recipe.global_stats = ReadObject<DoubleMatrix>(AsFileName(model_dir + "/global.cmvn"));
  }
  return recipe;
}

void NetInputRecipe::Write(const std::string& model_dir) const {
  if (options.normalize == "global") {
    WriteObject(AsFileName(model_dir + "/global.cmvn"), true, global_stats);
  }
  NetInputOptions copy = options;
  Options list;
  copy.Register(list);
  WriteVersionedConfig(model_dir + "/input.conf", kFormatVersion, list);
}

std::string FeatsPath(const std::string& data_dir, const std::string& tag) {
  return TaggedPath(data_dir, "feats", tag);
}

Normalizer::Normalizer(NetInputRecipe recipe, const std::string& data_dir, const std::string& tag)
    : recipe_(std::move(recipe)),
      speakers_path_(data_dir + "/utt2spk"),
      stats_path_(TaggedPath(data_dir, "cmvn", tag)) {
  if (recipe_.options.normalize != "speaker") return;
  if (!FileExists(stats_path_)) {
    throw Error("{} is missing, and --normalize=speaker needs it; run steps/compute_cmvn_stats.sh",
                stats_path_);
  }
  speakers_.emplace("ark:" + speakers_path_);
  stats_.emplace("scp:" + stats_path_);
}

void Normalizer::Apply(const std::string& key, Matrix& feats) {
  DoubleMatrix own_stats;
  const DoubleMatrix* stats = &recipe_.global_stats;
  if (speakers_ && stats_) {
    const std::string* speaker = speakers_->Find(key);
    if (speaker == nullptr) throw Error("it is not in {}; run fix-data-dir", speakers_path_);
    stats = stats_->Find(*speaker);
    if (stats == nullptr) {
      throw Error("its speaker {} is not in {}; run steps/compute_cmvn_stats.sh again", *speaker,
                  stats_path_);
    }
  } else if (recipe_.options.normalize == "utterance") {
    AccumulateCmvnStats(feats, own_stats);
    stats = &own_stats;
  }
  ApplyCmvn(*stats, recipe_.options.norm_vars, feats);
}

Matrix MakeNetInput(ConstMatrixView normalized, const NetInputOptions& options, int offset) {
  const Matrix frames = AddDeltas(normalized, {.order = options.delta_order});
  const int rows = (frames.rows() - offset + options.subsample - 1) / options.subsample;
  Matrix input(rows, frames.cols() * options.stack);
  for (int row = 0; row < rows; ++row) {
    for (int n = 0; n < options.stack; ++n) {
      const int frame = std::min(offset + row * options.subsample + n, frames.rows() - 1);
      std::ranges::copy(frames.Row(frame), &input(row, n * frames.cols()));
    }
  }
  return input;
}

}  // namespace hearken
