#pragma once
#include <string>
#include <vector>

#include "base/options.h"
#include "matrix/matrix.h"

namespace hearken {

struct SlidingCmvnOptions {
  int window = 600;
  int min_window = 100;
  bool center = false;
  bool norm_vars = false;
  int max_warnings = 5;

  void Register(Options& options);
};

// Normalises each frame by the statistics of a window of frames. `floored` gains the frames at
// which a column's variance was raised to its floor.
Matrix ApplySlidingCmvn(ConstMatrixView feats, const SlidingCmvnOptions& options,
                        std::vector<int>& floored);

void ApplySlidingCmvnToTable(const SlidingCmvnOptions& options, const std::string& rspecifier,
                             const std::string& wspecifier);

}  // namespace hearken
