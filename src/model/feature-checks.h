#pragma once
#include "matrix/matrix.h"

namespace hearken {

// Why no network should be given these features, or null if they are fit.
inline const char* FeatureFault(ConstMatrixView feats) {
  if (feats.empty()) return "it has no frames";
  return AllFinite(feats) ? nullptr : "its features hold NaN or infinity";
}

inline void CheckFeatureDim(ConstMatrixView feats, int input_dim) {
  if (feats.cols() == input_dim) return;
  throw Error(
      "the features have {} columns but the model expects {}; prepare them as in training "
      "(mel bins, deltas, splicing)",
      feats.cols(), input_dim);
}

}  // namespace hearken
