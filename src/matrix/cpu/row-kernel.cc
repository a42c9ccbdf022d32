#include "matrix/cpu/row-kernel.h"

#include "base/simd-target.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "matrix/cpu/row-kernel.cc"
#include <hwy/foreach_target.h>

#include "matrix/cpu/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearken::cpu::HWY_NAMESPACE {
namespace {

void Activate(Activation activation, const float* input, int size, float* output) {
  if (activation == Activation::kSoftmax) {
    Softmax(input, size, output);
    return;
  }
  const Normalizer normalizer =
      activation == Activation::kLogSoftmax ? Softmax(input, size, nullptr) : Normalizer{};
  for (int i = 0; i < size; i += kLanes) {
    Vector x = LoadUpTo(input + i, size - i);
    if (activation == Activation::kLogSoftmax) {
      x = hn::Sub(hn::Sub(x, Splat(normalizer.peak)), Splat(normalizer.log_sum));
    } else {
      x = activation == Activation::kSigmoid ? Sigmoid(x) : Tanh(x);
    }
    StoreUpTo(x, output + i, size - i);
  }
}

void ActivationGradient(Activation activation, const float* output, int size, float* grad) {
  for (int i = 0; i < size; i += kLanes) {
    const Vector y = LoadUpTo(output + i, size - i);
    const Vector slope = activation == Activation::kSigmoid ? SigmoidSlope(y) : TanhSlope(y);
    StoreUpTo(hn::Mul(slope, LoadUpTo(grad + i, size - i)), grad + i, size - i);
  }
}

// The compiler vectorises the shared definition of a draw for each target, given a loop of a fixed
// length that does nothing else.
void Dropout(uint32_t seed, float probability, int size, float* values) {
  const hn::RebindToSigned<Floats> integers;
  const auto threshold = hn::Set(integers, static_cast<int32_t>(probability * 0x1p24F));
  const Vector scale = Splat(1 / (1 - probability));
  constexpr int kRun = 32;
  for (int first = 0; first < size; first += kRun) {
    int32_t draws[kRun];
    for (uint32_t i = 0; i < kRun; ++i)
      draws[i] = static_cast<int32_t>(DropoutDraw(seed, first + i));
    for (int i = first; i < std::min(first + kRun, size); i += kLanes) {
      const auto dropped = hn::Lt(hn::LoadU(integers, draws + i - first), threshold);
      const Vector factor = hn::IfThenZeroElse(hn::RebindMask(Floats(), dropped), scale);
      StoreUpTo(hn::Mul(factor, LoadUpTo(values + i, size - i)), values + i, size - i);
    }
  }
}

int32_t Argmax(const float* values, int size) {
  const float peak = RowMax(values, size);
  for (int i = 0; i < size; i += kLanes) {
    const Vector x = LoadUpTo(values + i, size - i, std::numeric_limits<float>::quiet_NaN());
    const intptr_t lane = hn::FindFirstTrue(Floats(), hn::Eq(x, Splat(peak)));
    if (lane >= 0) return i + static_cast<int32_t>(lane);
  }
  return 0;
}

float SumOfSquares(const float* values, int size) {
  Vector sums = Splat(0);
  for (int i = 0; i < size; i += kLanes) {
    const Vector x = LoadUpTo(values + i, size - i);
    sums = hn::MulAdd(x, x, sums);
  }
  return SumOf(sums);
}

void Update(const UpdateSettings& given, int size, float* weights, float* gradient, float* velocity,
            float* squares) {
  const UpdateSettings settings = given;
  const bool adam = settings.rule == UpdateRule::kAdamW;
  const Vector epsilon = Splat(settings.epsilon);
  for (int i = 0; i < size; i += kLanes) {
    const int left = size - i;
    const Vector g = hn::Mul(LoadUpTo(gradient + i, left), Splat(settings.gradient_scale));
    Vector v = hn::MulAdd(Splat(settings.momentum), LoadUpTo(velocity + i, left),
                          adam ? hn::Mul(g, Splat(1 - settings.momentum)) : g);
    if (settings.limit > 0) v = hn::Min(hn::Max(v, Splat(-settings.limit)), Splat(settings.limit));
    Vector step = v;
    if (settings.rule != UpdateRule::kSgd) {
      const Vector x = adam ? g : v;
      const Vector a =
          hn::MulAdd(hn::Mul(x, Splat(settings.square_gain)), x,
                     hn::Mul(LoadUpTo(squares + i, left), Splat(settings.square_decay)));
      StoreUpTo(a, squares + i, left);
      step = hn::Div(v, adam ? hn::Add(hn::Sqrt(a), epsilon) : hn::Sqrt(hn::Add(a, epsilon)));
    }
    const Vector w = hn::Mul(LoadUpTo(weights + i, left), Splat(settings.shrink));
    StoreUpTo(hn::NegMulAdd(Splat(settings.rate), step, w), weights + i, left);
    StoreUpTo(v, velocity + i, left);
    StoreUpTo(Splat(0), gradient + i, left);
  }
}

}  // namespace

RowKernel MakeRowKernel() {
  return {Activate, ActivationGradient, Dropout, Argmax, SumOfSquares, Update};
}

}  // namespace hearken::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearken::cpu {

RowKernel GetRowKernel() { return HEARKEN_DISPATCH(MakeRowKernel)(); }

}  // namespace hearken::cpu
#endif
