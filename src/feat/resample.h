#pragma once
#include <span>
#include <vector>

namespace hearken {

// Band-limited conversion of one channel between rates in Hz, with no delay. To make audio play
// `speed` times faster, pitch included, multiply `from_rate` by `speed`.
std::vector<float> Resample(std::span<const float> samples, double from_rate, double to_rate);

}  // namespace hearken
