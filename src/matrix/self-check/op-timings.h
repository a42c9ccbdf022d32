#pragma once
#include <string_view>

#include "matrix/backend.h"

namespace hearken {

// Times the ops that take most of a network's time, and gives `say` a line for each. Sizes double
// up to those of real work, but stop sooner on a slow or full device.
void TimeOps(Backend& backend, void (*say)(std::string_view));

}  // namespace hearken
