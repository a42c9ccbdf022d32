#include "matrix/quantized-matrix.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

namespace hearken::int8 {
namespace {

constexpr int kGroupSize = kRun / 2;

// The column of a group's member. It may lie beyond the end of the row.
int ColumnOf(int group, int member) {
  return group / 2 * kRun + group % 2 * 2 + member / 2 * 4 + member % 2;
}

int CountGroups(int cols) { return (cols + kRun - 1) / kRun * 2; }

template <typename T>
using Group = std::array<T, kGroupSize>;

template <typename T>
Group<T> Gather(std::span<const T> row, int group) {
  Group<T> members{};
  for (int i = 0; i < kGroupSize && ColumnOf(group, i) < std::ssize(row); ++i) {
    members[i] = row[ColumnOf(group, i)];
  }
  return members;
}

void CheckWidth(int cols) {
  if (cols <= kMostInputs) return;
  throw Error("it has {} inputs, but 8-bit weights allow at most {}", cols, kMostInputs);
}

// A column of large weights usually meets small inputs, such as derivatives of features. Moving
// the columns' sizes to the inputs lets both use their whole range.
std::vector<float> ChooseColumnScales(ConstMatrixView weights) {
  constexpr double kSmallest = 1e-6;
  std::vector<double> squares(weights.cols());
  for (int row = 0; row < weights.rows(); ++row) {
    const std::span<const float> values = weights.Row(row);
    for (size_t col = 0; col < values.size(); ++col) {
      squares[col] += static_cast<double>(values[col]) * values[col];
    }
  }
  const double largest = std::ranges::max(squares);
  std::vector<float> scales(squares.size(), 1);
  for (size_t col = 0; largest > 0 && col < scales.size(); ++col) {
    scales[col] = static_cast<float>(std::max(std::sqrt(squares[col] / largest), kSmallest));
  }
  return scales;
}

// The step with the least expected squared error. A finer step than the limits allow rounds every
// weight better, at the cost of shrinking the few groups that then pass them.
double ChooseStep(std::span<const Group<double>> groups) {
  struct Load {
    double sum = 0;
    double peak = 0;
    int count = 0;
  };
  std::vector<Load> loads;
  loads.reserve(2 * groups.size());
  double safe = 0;
  int nonzero = 0;
  for (const Group<double>& group : groups) {
    for (const double sign : {1.0, -1.0}) {
      Load load;
      for (const double weight : group) {
        const double size = (std::abs(weight) + sign * weight) / 2;
        load = {load.sum + size, std::max(load.peak, size), load.count + (size > 0 ? 1 : 0)};
      }
      safe = std::max({safe, load.sum / kGroupLimit, load.peak / INT8_MAX});
      nonzero += load.count;
      loads.push_back(load);
    }
  }
  double best = safe;
  double least_error = INFINITY;
  for (int percent = 100; percent > 50; percent -= 2) {
    const double step = safe * percent / 100;
    double error = nonzero * step * step / 12;
    for (const Load& load : loads) {
      const double over = load.sum - kGroupLimit * step;
      const double clipped = load.peak - INT8_MAX * step;
      if (over > 0) error += over * over / load.count;
      if (clipped > 0) error += clipped * clipped;
    }
    if (error >= least_error) break;
    least_error = error;
    best = step;
  }
  return best;
}

template <typename T>
int SumOfSign(const Group<T>& group, int sign) {
  int sum = 0;
  for (const T value : group) sum += std::max(sign * value, 0);
  return sum;
}

// The nearest whole numbers that keep to the limits.
Group<int> Round(const Group<double>& wanted) {
  Group<int> rounded;
  for (int i = 0; i < kGroupSize; ++i) {
    const double clipped = std::clamp<double>(wanted[i], -INT8_MAX, INT8_MAX);
    rounded[i] = static_cast<int>(clipped + std::copysign(0.5, clipped));
  }
  for (const int sign : {1, -1}) {
    for (int over = SumOfSign(rounded, sign) - kGroupLimit; over > 0; --over) {
      const auto slack = [&](int i) {
        return sign * rounded[i] > 0 ? sign * (rounded[i] - wanted[i]) : -INFINITY;
      };
      int cheapest = 0;
      for (int i = 1; i < kGroupSize; ++i) cheapest = slack(i) > slack(cheapest) ? i : cheapest;
      rounded[cheapest] -= sign;
    }
  }
  return rounded;
}

// Returns the row's scale.
float QuantizeRow(std::span<const double> row, std::span<int8_t> values) {
  const int cols = static_cast<int>(row.size());
  std::vector<Group<double>> groups(CountGroups(cols));
  for (int group = 0; group < std::ssize(groups); ++group) groups[group] = Gather(row, group);
  const auto step = static_cast<float>(ChooseStep(groups));
  if (step == 0) return 0;
  for (int group = 0; group < std::ssize(groups); ++group) {
    for (double& weight : groups[group]) weight /= step;
    const Group<int> rounded = Round(groups[group]);
    for (int i = 0; i < kGroupSize && ColumnOf(group, i) < cols; ++i) {
      values[ColumnOf(group, i)] = static_cast<int8_t>(rounded[i]);
    }
  }
  return step;
}

}  // namespace

void CheckQuantized(const WeightMatrix& matrix) {
  const BasicView<const int8_t> values = matrix.values.As<int8_t>();
  CheckWidth(values.cols());
  if (!AllFinite(matrix.row_scales) || !AllFinite(matrix.col_scales))
    throw Error("a scale is NaN or infinite");
  for (int row = 0; row < values.rows(); ++row) {
    for (int group = 0; group < CountGroups(values.cols()); ++group) {
      const Group<int8_t> members = Gather(values.Row(row), group);
      if (std::max(SumOfSign(members, 1), SumOfSign(members, -1)) > kGroupLimit) {
        throw Error("row {} has a group of weights that sum to more than {}", row, kGroupLimit);
      }
    }
  }
}

QuantizedMatrix Quantize(ConstMatrixView weights) {
  CheckWidth(weights.cols());
  QuantizedMatrix result{{}, ChooseColumnScales(weights), {weights.rows(), weights.cols()}};
  std::vector<double> scaled(weights.cols());
  for (int row = 0; row < weights.rows(); ++row) {
    for (int col = 0; col < weights.cols(); ++col) {
      scaled[col] = static_cast<double>(weights(row, col)) / result.col_scales[col];
    }
    result.row_scales.push_back(QuantizeRow(scaled, result.values.Row(row)));
  }
  return result;
}

}  // namespace hearken::int8
