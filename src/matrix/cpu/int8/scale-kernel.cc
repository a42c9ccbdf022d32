#include "matrix/cpu/int8/scale-kernel.h"

#include <algorithm>
#include <cmath>

#include "base/simd-target.h"
#include "matrix/cpu/memory.h"
#include "matrix/quantized-matrix.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "matrix/cpu/int8/scale-kernel.cc"
#include <hwy/foreach_target.h>

#include "matrix/cpu/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearken::cpu::HWY_NAMESPACE {
namespace {

using int8::CellStep;
using int8::ScaledSums;

// Calls visit(index, values * col_scales) for each vector, with zeros past the end.
template <typename Visit>
HWY_INLINE void ForEachScaled(const float* values, const float* col_scales, int size, Visit visit) {
  int i = 0;
#pragma GCC unroll 4
  for (; i + kLanes <= size; i += kLanes)
    visit(i, hn::Mul(LoadAll(values + i), LoadAll(col_scales + i)));
  if (i < size) visit(i, hn::Mul(LoadUpTo(values + i, size - i), LoadAll(col_scales + i)));
}

float QuantizeFrame(const float* values, const float* col_scales, int size, uint8_t* bytes) {
  constexpr float kSmallestPeak = 1e-30F;
  // As integers, magnitudes keep their order, and infinity and NaN come above them all.
  const hn::RebindToSigned<Floats> integers;
  auto peaks = hn::BitCast(integers, Splat(kSmallestPeak));
  ForEachScaled(values, col_scales, size, [&](int, Vector x) HWY_ATTR {
    peaks = hn::Max(peaks, hn::BitCast(integers, hn::Abs(x)));
  });
  const float step =
      hn::GetLane(hn::BitCast(Floats(), hn::MaxOfLanes(integers, peaks))) / int8::kInputPeak;
  if (!std::isfinite(step)) {
    std::fill_n(bytes, RoundUp(size, int8::kRun), int8::kInputZero);
    return NAN;
  }
  const Vector gain = Splat(1 / step);
  ForEachScaled(values, col_scales, size, [&](int i, Vector x) HWY_ATTR {
    // Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits.
    const Vector rounded = hn::Add(hn::MulAdd(x, gain, Splat(int8::kInputZero)), Splat(0x1.8p23F));
    const hn::Rebind<uint8_t, Floats> narrow;
    hn::StoreU(hn::TruncateTo(narrow, hn::BitCast(hn::RebindToUnsigned<Floats>(), rounded)), narrow,
               bytes + i);
  });
  std::fill(bytes + RoundUp(size, kLanes), bytes + RoundUp(size, int8::kRun), int8::kInputZero);
  return step;
}

HWY_INLINE Vector AddScaled(const ScaledSums& product, int index, Vector addend) {
  const Vector sums =
      hn::ConvertTo(Floats(), hn::LoadU(hn::RebindToSigned<Floats>(), product.sums + index));
  return hn::MulAdd(hn::Mul(sums, LoadAll(product.weight_scales + index)),
                    Splat(product.input_scale), addend);
}

void Dequantize(const ScaledSums& sums, const float* biases, int size, float* output) {
  const ScaledSums product = sums;  // A copy, which the stores cannot alias.
  int i = 0;
#pragma GCC unroll 4
  for (; i + kLanes <= size; i += kLanes)
    StoreAll(AddScaled(product, i, LoadAll(biases + i)), output + i);
  if (i < size) StoreUpTo(AddScaled(product, i, LoadAll(biases + i)), output + i, size - i);
}

// tanh(x / kWidth) / kWidth + offset, by a minimax ratio of polynomials. x is held to where the
// ratio is still just short of 1, so that a forget gate never lets a cell grow.
template <int kWidth>
HWY_INLINE Vector Squash(Vector x, float offset) {
  constexpr float kEdge = 5.0742F * kWidth;
  constexpr float kSquare = kWidth * kWidth;
  x = hn::Min(hn::Max(x, Splat(-kEdge)), Splat(kEdge));
  const Vector s = hn::Mul(x, x);
  const Vector above = hn::MulAdd(hn::MulAdd(s, Splat(0.0518179412F / kSquare), Splat(8.04829812F)),
                                  s, Splat(79.1050356F * kSquare));
  const Vector below = hn::MulAdd(hn::Add(s, Splat(34.3779382F * kSquare)), s,
                                  Splat(79.1200597F * kSquare * kSquare));
  return hn::MulAdd(x, hn::Div(above, below), Splat(offset));
}

HWY_INLINE Vector RoughTanh(Vector x) { return Squash<1>(x, 0); }
HWY_INLINE Vector RoughSigmoid(Vector x) { return Squash<2>(x, 0.5F); }

// Two sweeps, so that each chain of operations is short enough to overlap with the next.
void StepCells(const CellStep& args) {
  const CellStep step = args;
  const int cells = step.cells;
  const auto gate = [&](int index) HWY_ATTR {
    return AddScaled(step.recurrent, index,
                     AddScaled(step.projected, index, LoadAll(step.biases + index)));
  };
  for (int n = 0; n < cells; n += kLanes) {
    const Vector previous = LoadAll(step.state + n);
    const Vector g = gate(n);
    const Vector i = hn::MulAdd(LoadAll(step.peepholes + n), previous, gate(cells + n));
    const Vector f = hn::MulAdd(LoadAll(step.peepholes + cells + n), previous, gate(2 * cells + n));
    // Squash may lose a NaN, so it is carried round.
    const Vector fault = hn::Mul(hn::Add(hn::Add(g, i), f), Splat(0));
    StoreAll(
        hn::MulAdd(RoughSigmoid(f), previous, hn::MulAdd(RoughSigmoid(i), RoughTanh(g), fault)),
        step.state + n);
  }
  for (int n = 0; n < cells; n += kLanes) {
    const Vector cell = LoadAll(step.state + n);
    const Vector o = hn::MulAdd(LoadAll(step.peepholes + 2 * cells + n), cell, gate(3 * cells + n));
    StoreAll(hn::MulAdd(RoughSigmoid(o), RoughTanh(cell), hn::Sub(o, o)), step.hidden + n);
  }
}

}  // namespace

int8::ScaleKernel MakeScaleKernel() { return {QuantizeFrame, Dequantize, StepCells}; }

}  // namespace hearken::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearken::cpu {}  // namespace hearken::cpu

namespace hearken::int8 {

ScaleKernel GetScaleKernel() {
  using namespace cpu;
  return HEARKEN_DISPATCH(MakeScaleKernel)();
}

}  // namespace hearken::int8
#endif
