// What the packing and the tiles agree on for a Highway target. Included once for each.
#if defined(HEARKEN_MATRIX_CPU_PANEL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HEARKEN_MATRIX_CPU_PANEL_INL_H
#undef HEARKEN_MATRIX_CPU_PANEL_INL_H
#else
#define HEARKEN_MATRIX_CPU_PANEL_INL_H
#endif

#include "matrix/cpu/math-inl.h"

namespace hearken::cpu::HWY_NAMESPACE {

// Six rows of sums then take 12 of 16 registers, or 24 of 32.
inline constexpr int kPanelVectors = HWY_TARGET == HWY_AVX2 ? 2 : 4;
inline constexpr int kPanelWidth = kPanelVectors * kLanes;

}  // namespace hearken::cpu::HWY_NAMESPACE

#endif
