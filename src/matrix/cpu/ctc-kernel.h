#pragma once
#include "matrix/cpu/memory.h"

namespace hearken::cpu {

// Returns one utterance's loss, and writes its rows of the gradient.
using CtcKernel = float (*)(const CtcArgs& args, int utterance, Scratch& scratch);

// For the current SIMD target.
CtcKernel GetCtcKernel();

}  // namespace hearken::cpu
