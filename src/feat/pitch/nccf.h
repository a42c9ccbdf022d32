#pragma once
#include <span>

#include "audio/resample.h"
#include "matrix/matrix.h"

namespace hearken {

// The normalised cross-correlation function: how alike the first `window` samples of a frame are
// to those that start a lag later, from -1 to 1, once the window's mean is removed.
struct NccfArgs {
  ConstMatrixView frames;   // [frames, window + the last lag].
  ConstMatrixView ballast;  // [frames, 1]. Added to the product of the two energies.
  int window;
  int first_lag;
  std::span<const Taps> interpolation;  // Over the lags, counted from the first.
  MatrixView plain;                     // [frames, lags]; overwritten. Without the ballast.
  MatrixView ballasted;                 // [frames, interpolation.size()]; overwritten.
  MatrixView energy_product;            // [frames, 1]; overwritten with its mean over the lags.
};

void ComputeNccf(const NccfArgs& args);

}  // namespace hearken
