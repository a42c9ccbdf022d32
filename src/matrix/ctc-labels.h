#pragma once
#include <cstdint>
#include <span>

namespace hearken {

// Throws unless every label is in [1, tokens). Token 0 is the blank.
void CheckCtcLabels(std::span<const int32_t> labels, int tokens);

// The fewest frames that can spell the labels: one each, and a blank between equal neighbours.
int64_t MinimumCtcFrames(std::span<const int32_t> labels);

}  // namespace hearken
