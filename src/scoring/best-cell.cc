#include "scoring/best-cell.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace hearken {

GridCell ChooseBestCell(const DoubleMatrix& errors) {
  const double fewest = std::ranges::min(errors.values());
  const int cols = errors.cols();
  const auto cells = static_cast<int64_t>(errors.size());
  // All distances are squared. An axis with one value has no edge.
  const auto to_edge = [&](int64_t position, int64_t size) {
    const int64_t distance = size == 1 ? cells : std::min(position + 1, size - position);
    return distance * distance;
  };
  int64_t best = 0;
  std::pair<int64_t, int64_t> best_merit{-1, 0};
  for (int64_t cell = 0; cell < cells; ++cell) {
    if (errors.values()[cell] > fewest) continue;
    int64_t depth = std::min(to_edge(cell / cols, errors.rows()), to_edge(cell % cols, cols));
    int64_t spread = 0;
    for (int64_t other = 0; other < cells; ++other) {
      const int64_t down = cell / cols - other / cols;
      const int64_t across = cell % cols - other % cols;
      if (errors.values()[other] > fewest) {
        depth = std::min(depth, down * down + across * across);
      } else {
        spread += down * down + across * across;
      }
    }
    if (const std::pair merit(depth, -spread); merit > best_merit) {
      best = cell;
      best_merit = merit;
    }
  }
  return {static_cast<int>(best / cols), static_cast<int>(best % cols)};
}

DoubleMatrix SmoothErrors(const DoubleMatrix& errors) {
  const double fewest = std::ranges::min(errors.values());
  const double most = fewest + std::sqrt(fewest) + 1;
  DoubleMatrix smooth(errors.rows(), errors.cols());
  for (int row = 0; row < errors.rows(); ++row) {
    for (int col = 0; col < errors.cols(); ++col) {
      double sum = 0;
      for (const auto& [down, across] : {std::pair(-1, 0), {1, 0}, {0, -1}, {0, 1}}) {
        const int other_row = errors.rows() == 1 ? 0 : row + down;
        const int other_col = errors.cols() == 1 ? 0 : col + across;
        const bool is_inside = other_row >= 0 && other_row < errors.rows() && other_col >= 0 &&
                               other_col < errors.cols();
        sum += is_inside ? std::min(errors(other_row, other_col), most) : most;
      }
      smooth(row, col) = (2 * errors(row, col) + sum) / 6;
    }
  }
  return smooth;
}

}  // namespace hearken
