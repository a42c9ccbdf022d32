#pragma once
#include <span>

#include "report/markup.h"
#include "report/robustness.h"

namespace hearken {

// The table of conditions and the calibration plot. There must be a score.
Markup FormatRobustness(std::span<const ConditionScore> scores);

}  // namespace hearken
