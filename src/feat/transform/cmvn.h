#pragma once
#include <span>

#include "matrix/matrix.h"

namespace hearken {

// Mean and variance statistics are a [2, dim + 1] matrix, as in Kaldi. Row 0 holds the sum of
// each column, then the frame count; row 1 the sums of squares, then 0.

// Adds the frames to `stats`, which is sized if empty. `weights` is empty or has one value for
// each frame. Sizes that disagree throw Error and leave `stats` as it was.
void AccumulateCmvnStats(ConstMatrixView feats, DoubleMatrix& stats,
                         std::span<const float> weights = {});

inline double CountFrames(const DoubleMatrix& stats) { return stats(0, stats.cols() - 1); }

// Adds `scale` times the statistics to `sum`, which is sized if empty.
void AddCmvnStats(const DoubleMatrix& stats, DoubleMatrix& sum, double scale = 1);

// Subtracts the mean and, with `norm_vars`, divides by the standard deviation. A column with no
// variance is only centred. Columns in `skip_dims` stay as they are.
void ApplyCmvn(const DoubleMatrix& stats, bool norm_vars, MatrixView feats,
               std::span<const int> skip_dims = {});

// The inverse of ApplyCmvn.
void ReverseCmvn(const DoubleMatrix& stats, bool norm_vars, MatrixView feats,
                 std::span<const int> skip_dims = {});

}  // namespace hearken
