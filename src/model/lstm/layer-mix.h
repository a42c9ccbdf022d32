#pragma once

#include <span>
#include <vector>

#include "matrix/matrix.h"

namespace hearken {

// A weighted sum of some of an encoder's layers.
struct LayerMix {
  std::vector<int> layers;  // In rising order.
  Matrix weights;           // A row for each, and a column for each feature.

  // The mean of the layers, once each feature has a variance of 1. `stats` are theirs, as for CMVN.
  static LayerMix Even(std::vector<int> layers, std::span<const DoubleMatrix> stats);

  // Of frames that have the layers side by side.
  Matrix Apply(ConstMatrixView frames) const;
};

}  // namespace hearken
