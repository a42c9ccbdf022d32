#pragma once
#include <span>

#include "matrix/matrix.h"

namespace hearken {

// Maps [frames, dim] to [frames, dim * (left + 1 + right)]: each row holds its neighbours, oldest
// first. The first and last frames stand in for those beyond the ends.
Matrix SpliceFrames(ConstMatrixView feats, int left, int right);

// Keeps rows offset, offset + n, ..., which may be none. A negative n repeats each row -n times
// instead, and takes no offset.
Matrix SubsampleFrames(ConstMatrixView feats, int n, int offset);

// Joins matrices side by side, as far as the shortest goes.
Matrix PasteFrames(std::span<const ConstMatrixView> parts);

// These throw the UsageError that the functions above would, before any data is read.
void CheckSpliceContext(int left, int right);
void CheckSubsampling(int n, int offset);

}  // namespace hearken
