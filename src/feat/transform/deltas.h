#pragma once
#include "base/options.h"
#include "matrix/matrix.h"

namespace hearken {

struct DeltaOptions {
  int order = 2;   // 1 adds velocity, 2 adds acceleration too.
  int window = 2;  // Frames of context on each side, for each order.

  void Register(Options& options);
  void Check() const;  // Throws UsageError.
};

// Maps [frames, dim] to [frames, dim * (order + 1)]. The first and last frames stand in for
// those beyond the ends, so no frame is lost.
Matrix AddDeltas(ConstMatrixView feats, const DeltaOptions& options);

}  // namespace hearken
