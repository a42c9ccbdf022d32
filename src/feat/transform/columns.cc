#include "feat/transform/columns.h"

#include <cstdlib>

#include "base/strings.h"
#include "io/limits.h"

namespace hearken {

std::vector<int> ParseColumns(std::string_view selection) {
  std::vector<int> columns;
  for (const std::string_view range : Split(selection, ',')) {
    const std::vector<std::string_view> ends = Split(range, '-');
    const int first = ParseNumber<int>(Trim(ends.front())).value_or(-1);
    const int last = ParseNumber<int>(Trim(ends.back())).value_or(-1);
    if (ends.size() > 2 || first < 0 || last < 0) {
      throw UsageError("'{}' is no column or range; a selection counts from 0, as in 0,24-22,3-12",
                       Printable(range));
    }
    if (std::ssize(columns) + std::abs(last - first) >= kMostColumns) {
      throw UsageError("the selection has more than {} columns", kMostColumns);
    }
    for (int col = first; col != last; col += first < last ? 1 : -1) columns.push_back(col);
    columns.push_back(last);
  }
  return columns;
}

Matrix SelectColumns(ConstMatrixView feats, std::span<const int> columns) {
  for (const int col : columns) {
    if (col < feats.cols()) continue;
    throw Error("the selection names column {}, but the columns are 0 to {}", col,
                feats.cols() - 1);
  }
  CheckMatrixSize(feats.rows(), std::ssize(columns));
  Matrix result(feats.rows(), static_cast<int>(columns.size()));
  for (int row = 0; row < result.rows(); ++row) {
    for (int col = 0; col < result.cols(); ++col) result(row, col) = feats(row, columns[col]);
  }
  return result;
}

}  // namespace hearken
