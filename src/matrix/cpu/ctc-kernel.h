#pragma once
#include "matrix/cpu/memory.h"

namespace hearken::cpu {

// Returns one utterance's loss, and writes its rows of the gradient.
using CtcKernel = float (*)(const CtcArgs& args, int utterance, Scratch& scratch);

// The floats of scratch memory for one utterance: two arrays for each frame and a few more, each
// with margins. Sizes below 2^31 cannot overflow it.
constexpr size_t CtcArrayStride(size_t labels, size_t lanes) {
  return RoundUp(labels + 1, lanes) + 2 * lanes;
}
inline constexpr size_t kCtcFixedArrays = 5;
constexpr size_t CtcScratchSize(size_t frames, size_t labels, size_t lanes) {
  return (kCtcFixedArrays + 2 * (frames + 1)) * CtcArrayStride(labels, lanes);
}

// For the current SIMD target.
CtcKernel GetCtcKernel();

}  // namespace hearken::cpu
