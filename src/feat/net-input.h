#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "base/options.h"
#include "table/table.h"

// Whose statistics normalise the features.
enum class Normalization { kSpeaker, kUtterance, kGlobal, kSpeech, kCausal };
constexpr std::string_view EnumNames(Normalization) {
  return "speaker utterance global speech causal";
}

enum class InputStep { kNormalize, kStack, kSubsample };
constexpr std::string_view EnumNames(InputStep) { return "normalize stack subsample"; }

// From features to a network's input, in training and in inference: normalisation, deltas, stacking
// and subsampling.
namespace hearken {

struct NetInputOptions {
  Normalization normalize = Normalization::kSpeaker;
  bool norm_vars = true;
  int delta_order = 2;
  int stack = 3;
  int subsample = 3;
  // Eesen's scripts have two more choices, which Register leaves out.
  int left_context = 0;  // How many of the stacked frames come before the present one.
  InputStep deltas_after = InputStep::kNormalize;

  void Register(Options& options);
  void Check() const;
  // Whether the training set's statistics belong to the model.
  bool needs_stats() const { return normalize == Normalization::kGlobal || goes_by_speech(); }
  // Whether those are a typical speaker's voiced frames, at no level.
  bool goes_by_speech() const {
    return normalize == Normalization::kSpeech || normalize == Normalization::kCausal;
  }
  int InputDim(int feature_dim) const { return feature_dim * (delta_order + 1) * stack; }
};

// An experiment stores this as input.conf, with global.cmvn if it needs statistics.
struct NetInputRecipe {
  NetInputOptions options;
  DoubleMatrix stats;  // The training set's.

  // `speaker_stats` is used only with Normalization::kSpeaker.
  void Normalize(const DoubleMatrix& speaker_stats, Matrix& feats) const;

  static NetInputRecipe Read(const std::string& model_dir);
  void Write(const std::string& model_dir) const;
};

// Adds an utterance's features to NetInputRecipe::stats.
void AccumulateTrainingStats(Normalization normalize, ConstMatrixView feats, DoubleMatrix& stats);

// <data-dir>/feats.scp, or with a tag <data-dir>/feats_<tag>.scp.
std::string FeatsPath(const std::string& data_dir, const std::string& tag);

// Normalises the features of one data directory and tag.
class Normalizer {
 public:
  Normalizer(NetInputRecipe recipe, const std::string& data_dir, const std::string& tag);

  void Apply(const std::string& key, Matrix& feats);

 private:
  NetInputRecipe recipe_;
  std::string speakers_path_;
  std::string stats_path_;
  std::optional<RandomAccessTableReader<std::string>> speakers_;
  std::optional<RandomAccessTableReader<DoubleMatrix>> stats_;
};

// Adds deltas, then joins frames t to t + stack - 1 for t = offset, offset + subsample, ...
// By default this equals add-deltas | splice-feats --left-context=0 | subsample-feats.
Matrix MakeNetInput(ConstMatrixView normalized, const NetInputOptions& options, int offset = 0);

}  // namespace hearken
