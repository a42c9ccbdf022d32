// Vector functions that the kernels share. Included once for each Highway target.
#if defined(HEARKEN_MATRIX_CPU_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HEARKEN_MATRIX_CPU_MATH_INL_H
#undef HEARKEN_MATRIX_CPU_MATH_INL_H
#else
#define HEARKEN_MATRIX_CPU_MATH_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>
#include <limits>

#define HEARKEN_X86_VECTORS (HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3)

HWY_BEFORE_NAMESPACE();
namespace hearken::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
inline constexpr int kLanes = hn::MaxLanes(Floats());
inline constexpr float kLog2E = 1.44269504F;

HWY_INLINE Vector Splat(float value) { return hn::Set(Floats(), value); }
HWY_INLINE Vector LoadAll(const float* from) { return hn::LoadU(Floats(), from); }
HWY_INLINE void StoreAll(Vector value, float* to) { hn::StoreU(value, Floats(), to); }
HWY_INLINE float SumOf(Vector value) { return hn::GetLane(hn::SumOfLanes(Floats(), value)); }
HWY_INLINE float MaxOf(Vector value) { return hn::GetLane(hn::MaxOfLanes(Floats(), value)); }

// Holds a value in a register at this point. Left alone, the compiler loads values again at each
// use, or hoists so many that the sums spill.
HWY_INLINE void Pin([[maybe_unused]] Vector& value) {
#if HEARKEN_X86_VECTORS
  asm volatile("" : "+v"(value.raw));
#endif
}

// For loops whose last vector may be partial: `left` values remain in the array. A load may start
// past its end.
HWY_INLINE Vector LoadUpTo(const float* from, int left, float padding = 0) {
  if (HWY_LIKELY(left >= kLanes)) return LoadAll(from);
#if HWY_MEM_OPS_MIGHT_FAULT || HWY_TARGET == HWY_SCALAR  // Its masked load always reads.
  float lanes[kLanes];
  for (int i = 0; i < kLanes; ++i) lanes[i] = i < left ? from[i] : padding;
  return LoadAll(lanes);
#else
  const auto mask = hn::FirstN(Floats(), std::max(left, 0));
  return hn::IfThenElse(mask, hn::MaskedLoad(mask, Floats(), from), Splat(padding));
#endif
}

HWY_INLINE void StoreUpTo(Vector value, float* to, int left) {
  if (HWY_LIKELY(left >= kLanes)) return StoreAll(value, to);
#if HWY_MEM_OPS_MIGHT_FAULT
  float lanes[kLanes];
  StoreAll(value, lanes);
  for (int i = 0; i < left; ++i) to[i] = lanes[i];
#else
  hn::BlendedStore(value, hn::FirstN(Floats(), left), Floats(), to);
#endif
}

// 2^x for x from -127 to 126, with a relative error of 2e-7, in half the instructions of Highway's
// Exp.
HWY_INLINE Vector Exp2InRange(Vector x) {
  // Adding 1.5 * 2^23 rounds to an integer, which lands in the low bits with the exponent bias.
  const Vector magic = Splat(0x1.8p23F + 127);
  const Vector shifted = hn::Add(x, magic);
  const Vector fraction = hn::Sub(x, hn::Sub(shifted, magic));
  const hn::RebindToUnsigned<Floats> bits;
  const Vector power = hn::BitCast(Floats(), hn::ShiftLeft<23>(hn::BitCast(bits, shifted)));
  // The minimax polynomial for 2^fraction on [-0.5, 0.5].
  Vector sum = hn::MulAdd(fraction, Splat(0.00132647272F), Splat(0.00967151281F));
  sum = hn::MulAdd(fraction, sum, Splat(0.0555073374F));
  sum = hn::MulAdd(fraction, sum, Splat(0.240222421F));
  sum = hn::MulAdd(fraction, sum, Splat(0.693146978F));
  return hn::Mul(power, hn::MulAdd(fraction, sum, Splat(1)));
}

// It is 0 from x = -127 down, stops growing at 126, and keeps a NaN.
HWY_INLINE Vector Exp2(Vector x) {
#if HEARKEN_X86_VECTORS
  x = hn::Min(Splat(126), hn::Max(Splat(-127), x));  // With a NaN, these give the second operand.
#else
  x = hn::IfThenElse(hn::Lt(x, Splat(-127)), Splat(-127), x);
  x = hn::IfThenElse(hn::Gt(x, Splat(126)), Splat(126), x);
#endif
  return Exp2InRange(x);
}

HWY_INLINE Vector Exp(Vector x) { return Exp2(hn::Mul(x, Splat(kLog2E))); }

HWY_INLINE Vector Sigmoid(Vector x) {
  return hn::Div(Splat(1), hn::Add(Splat(1), Exp2(hn::Mul(x, Splat(-kLog2E)))));
}

HWY_INLINE Vector Tanh(Vector x) {
  const Vector e = Exp2(hn::Mul(x, Splat(2 * kLog2E)));
  return hn::Div(hn::Sub(e, Splat(1)), hn::Add(e, Splat(1)));
}

// The derivatives, in terms of the functions' values.
HWY_INLINE Vector SigmoidSlope(Vector y) { return hn::NegMulAdd(y, y, y); }
HWY_INLINE Vector TanhSlope(Vector y) { return hn::NegMulAdd(y, y, Splat(1)); }

HWY_INLINE float RowMax(const float* row, int size) {
  constexpr float kLowest = -std::numeric_limits<float>::infinity();
  Vector best = Splat(kLowest);
  for (int i = 0; i < size; i += kLanes) best = hn::Max(best, LoadUpTo(row + i, size - i, kLowest));
  return MaxOf(best);
}

// log softmax(x) = (x - peak) - log_sum; the two are kept apart so that no precision is lost.
struct Normalizer {
  float peak;
  float log_sum;  // NaN if the row has a NaN or +inf, or nothing but -inf.
};

// Also writes the softmax to `probabilities`, which may be `row` or null.
HWY_INLINE Normalizer Softmax(const float* row, int size, float* probabilities) {
  const float peak = RowMax(row, size);
  Vector sums = Splat(0);
  for (int i = 0; i < size; i += kLanes) {
    const Vector x = LoadUpTo(row + i, size - i, -std::numeric_limits<float>::infinity());
    const Vector e = Exp(hn::Sub(x, Splat(peak)));
    sums = hn::Add(sums, e);
    if (probabilities != nullptr) StoreUpTo(e, probabilities + i, size - i);
  }
  const float sum = SumOf(sums);
  if (probabilities != nullptr) {
    const Vector scale = Splat(1 / sum);
    for (int i = 0; i < size; i += kLanes) {
      StoreUpTo(hn::Mul(scale, LoadUpTo(probabilities + i, size - i)), probabilities + i, size - i);
    }
  }
  return {peak, std::log(sum)};
}

}  // namespace hearken::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
