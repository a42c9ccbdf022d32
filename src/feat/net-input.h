#pragma once
#include <optional>
#include <string>

#include "base/options.h"
#include "table/table.h"

// From a data directory's features to a network's input: normalisation, deltas, then stacking.
namespace hearken {

struct NetInputOptions {
  std::string normalize = "speaker";
  bool norm_vars = true;
  int delta_order = 2;
  int stack = 3;
  int subsample = 3;

  void Register(Options& options);
  void Check() const;
  int InputDim(int feature_dim) const { return feature_dim * (delta_order + 1) * stack; }
};

// All that a model directory records about its input: input.conf, and global.cmvn if it is used.
struct NetInputRecipe {
  NetInputOptions options;
  DoubleMatrix global_stats;

  static NetInputRecipe Read(const std::string& model_dir);
  void Write(const std::string& model_dir) const;
};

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
// This equals add-deltas | splice-feats --left-context=0 | subsample-feats.
Matrix MakeNetInput(ConstMatrixView normalized, const NetInputOptions& options, int offset = 0);

}  // namespace hearken
