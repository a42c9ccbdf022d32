#pragma once
#include <string>

#include "net/model.h"

namespace hearken {

// The model's sizes, then each layer with the moments of its arrays, in Eesen's layout.
std::string DescribeModel(const Model& model);

}  // namespace hearken
