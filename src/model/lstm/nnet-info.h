#pragma once
#include <string>

#include "model/lstm/inference-nnet.h"

namespace hearken {

// The model's sizes, then each layer with the moments of its arrays, in Eesen's layout.
std::string DescribeModel(const InferenceNnet& nnet);

}  // namespace hearken
