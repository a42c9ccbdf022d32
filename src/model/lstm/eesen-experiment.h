#pragma once
#include <string>

#include "base/options.h"
#include "model/lstm/lstm-model.h"

namespace hearken {

// How Eesen's scripts make the network's input. Each is also a file of the experiment.
struct EesenInput {
  bool norm_vars = true;
  bool add_deltas = true;
  bool splice_feats = false;
  bool subsample_feats = false;
  int subsample_frames = 3;
  bool splice = false;
  std::string splice_opts;
  bool skip = false;
  int skip_frames = 1;

  void Register(Options& options);
};

// What Eesen's scripts left in `experiment`, without the features' options or statistics. Its files
// of settings stand in for the options that `parsed` was not given.
LstmModel ReadEesenModel(const EesenInput& given, const Options& parsed,
                         const std::string& experiment);

// For an experiment of net-train, which has settled them all.
void RefuseEesenOptions(const Options& parsed, const std::string& experiment);

}  // namespace hearken
