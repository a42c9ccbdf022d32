#pragma once
#include <string>

#include "matrix/matrix.h"

namespace hearken {

// Maps [frames, dim] to [frames, outputs]. `transform` is [outputs, dim], or [outputs, dim + 1]
// with an offset as its last column. Throws Error for any other shape.
Matrix TransformFrames(ConstMatrixView feats, ConstMatrixView transform);

// `source` is a file with one transform for all, or a table of them: by speaker if `utt2spk` names
// a table, and otherwise by utterance.
void TransformFeatureTable(const std::string& source, const std::string& utt2spk,
                           const std::string& rspecifier, const std::string& wspecifier);

}  // namespace hearken
