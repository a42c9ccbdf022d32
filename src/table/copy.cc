#include "table/copy.h"

#include <algorithm>
#include <cmath>

namespace hearken {
namespace {

constexpr float kLogFloor = 1e-20F;

void Softmax(std::span<float> row) {
  const float greatest = *std::max_element(row.begin(), row.end());
  double sum = 0;
  for (float& value : row) {
    value = std::exp(value - greatest);
    sum += value;
  }
  for (float& value : row) value = static_cast<float>(value / sum);
}

}  // namespace

bool AreTables(const std::string& in, const std::string& out) {
  const bool is_table = IsTableSpecifier(in);
  if (is_table == IsTableSpecifier(out)) return is_table;
  throw UsageError(
      "'{}' is a table but '{}' is a plain file; put ark: or scp: before both, or neither",
      is_table ? in : out, is_table ? out : in);
}

void CopyOptions::Register(Options& options) {
  options.Add("binary", &binary,
              "Write a plain file in binary. For a table in text, write ark,t: instead.");
}

void MatrixChange::Register(Options& options) {
  options.Add("scale", &scale, "Multiply every value by this.");
  options.Add("apply-log", &log, "Take the natural log of each value, floored at 1e-20.");
  options.Add("apply-exp", &exp, "Take the exponential of each value.");
  options.Add("apply-softmax-per-row", &softmax, "Take the softmax of each row.");
  options.Add("apply-power", &power, "Raise each value to this power.");
}

void MatrixChange::Check() const {
  if (log + exp + softmax > 1) {
    throw UsageError("give only one of --apply-log, --apply-exp and --apply-softmax-per-row");
  }
}

void MatrixChange::Apply(Matrix& matrix) const {
  const auto map_if = [&](bool wanted, const auto& function) {
    if (!wanted) return;
    for (float& value : matrix.values()) value = function(value);
  };
  map_if(scale != 1, [&](float value) { return value * scale; });
  map_if(log, [](float value) { return std::log(std::max(value, kLogFloor)); });
  map_if(exp, [](float value) { return std::exp(value); });
  for (int row = 0; softmax && row < matrix.rows(); ++row) Softmax(matrix.Row(row));
  map_if(power != 1, [&](float value) { return std::pow(value, power); });
}

}  // namespace hearken
