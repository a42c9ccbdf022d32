#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "matrix/batch-layout.h"
#include "matrix/matrix.h"

namespace hearken {

// Several utterances' frames, arranged as BatchLayout describes.
struct PackedFrames {
  BatchLayout layout;
  std::vector<int> sources;  // For each utterance of the layout, its place among those given.
  Matrix frames;
  uint64_t id = 0;  // Unique to one call of PackFrames.
};

// The utterances must have frames, and all the same number of columns.
PackedFrames PackFrames(std::span<const ConstMatrixView> utterances);

// One utterance's rows of a packed matrix.
Matrix UnpackFrames(const BatchLayout& layout, ConstMatrixView packed, int utterance);

}  // namespace hearken
