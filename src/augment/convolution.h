#pragma once
#include <span>

#include "augment/signal.h"

namespace hearken {

// The full convolution, of signal.size() + filter.size() - 1 samples. Neither may be empty. It
// works by overlap-add, so the time for each sample grows with the logarithm of the filter's size.
Samples Convolve(std::span<const float> signal, std::span<const float> filter);

}  // namespace hearken
