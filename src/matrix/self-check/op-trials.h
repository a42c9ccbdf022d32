#pragma once
#include <span>
#include <string_view>
#include <vector>

#include "matrix/backend.h"

namespace hearken {

// One op on small, seeded, ragged data. Between them the trials launch every kernel.
struct OpTrial {
  class Data;

  std::string_view name;
  void (*action)(Data&);
  bool multiplies = false;  // Then it depends on the precision.
  double sensitivity = 1;   // How far it magnifies rounding.

  // All that the op gives, from outputs that start as NaN.
  std::vector<Matrix> Run(Backend& backend) const;
};

std::span<const OpTrial> OpTrials();

}  // namespace hearken
