#pragma once
#include <algorithm>
#include <cmath>
#include <numeric>

#include "matrix/matrix.h"

namespace hearken {

// Whether the first and last frames are each at least 0 and sum to 1. There must be a frame.
inline bool LooksLikeProbabilities(ConstMatrixView scores) {
  constexpr float kTolerance = 0.02F;  // Enough for float16.
  const auto is_distribution = [](std::span<const float> row) {
    return std::ranges::all_of(row, [](float value) { return value >= 0; }) &&
           std::abs(std::accumulate(row.begin(), row.end(), 0.0F) - 1) < kTolerance;
  };
  return is_distribution(scores.Row(0)) && is_distribution(scores.Row(scores.rows() - 1));
}

}  // namespace hearken
