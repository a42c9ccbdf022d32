#include "feat/pitch/nccf.h"

#include <algorithm>

#include "base/simd-target.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "feat/pitch/nccf.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "feat/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearken::HWY_NAMESPACE {
namespace {
using namespace lanes;

constexpr int kLagsAtOnce = 4;  // Independent sums hide the latency of each addition.

// For kLagsAtOnce lags from `lag` on: the lagged window times the first, and times itself.
HWY_INLINE void Correlate(const float* HWY_RESTRICT signal, int window, int lag,
                          float* HWY_RESTRICT products, float* HWY_RESTRICT energies) {
  Floats product[kLagsAtOnce];
  Floats energy[kLagsAtOnce];
#pragma GCC unroll 4
  for (int k = 0; k < kLagsAtOnce; ++k) product[k] = energy[k] = Splat(0);
  for (int i = 0; i < window; ++i) {
    const Floats sample = Get(signal, i);
#pragma GCC unroll 4
    for (int k = 0; k < kLagsAtOnce; ++k) {
      const Floats lagged = Get(signal, i + lag + k);
      product[k] = hn::MulAdd(sample, lagged, product[k]);
      energy[k] = hn::MulAdd(lagged, lagged, energy[k]);
    }
  }
#pragma GCC unroll 4
  for (int k = 0; k < kLagsAtOnce; ++k) {
    Put(product[k], products, k);
    Put(energy[k], energies, k);
  }
}

HWY_INLINE Floats Normalize(Floats product, Floats energy_product) {
  return hn::IfThenElseZero(energy_product > Splat(0), product / hn::Sqrt(energy_product));
}

void NccfKernel(const NccfArgs& args) {
  const int length = args.frames.cols();
  const int lags = args.plain.cols();
  const int points = args.ballasted.cols();
  const size_t vectors = std::max(length + kLagsAtOnce, points);
  const auto memory = AllocateVectors(4 * vectors);
  float* signal = memory.get();
  float* products = signal + vectors * kLanes;
  float* energies = products + vectors * kLanes;
  float* result = energies + vectors * kLanes;
  std::fill_n(signal + length * kLanes, kLagsAtOnce * kLanes, 0);

  for (int first = 0; first < args.frames.rows(); first += kLanes) {
    const int count = std::min(kLanes, args.frames.rows() - first);
    LoadLanes(args.frames.Rows(first, count), signal);
    const Floats mean = Mean(signal, args.window);
    for (int i = 0; i < length; ++i) Put(Get(signal, i) - mean, signal, i);
    Correlate(signal, args.window, 0, products, energies);
    const Floats energy = Get(energies, 0);
    for (int lag = 0; lag < lags; lag += kLagsAtOnce) {
      Correlate(signal, args.window, args.first_lag + lag, products + lag * kLanes,
                energies + lag * kLanes);
    }

    LoadLanes(args.ballast.Rows(first, count), result);
    const Floats ballast = Get(result, 0);
    for (int lag = 0; lag < lags; ++lag) {
      const Floats product = Get(products, lag);
      const Floats energy_product = energy * Get(energies, lag);
      Put(Normalize(product, energy_product), result, lag);
      Put(Normalize(product, energy_product + ballast), products, lag);
    }
    StoreLanes(result, args.plain.Rows(first, count));
    Put(energy * Mean(energies, lags), result, 0);
    StoreLanes(result, args.energy_product.Rows(first, count));
    for (int point = 0; point < points; ++point) {
      const Taps& taps = args.interpolation[point];
      Put(WeightedSum(taps.weights, products + taps.first * kLanes), result, point);
    }
    StoreLanes(result, args.ballasted.Rows(first, count));
  }
}

}  // namespace
}  // namespace hearken::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearken {

void ComputeNccf(const NccfArgs& args) {
  HEARKEN_CHECK(args.first_lag >= 0);
  HEARKEN_CHECK(args.frames.cols() == args.window + args.first_lag + args.plain.cols() - 1);
  HEARKEN_CHECK(args.ballasted.cols() == std::ssize(args.interpolation));
  HEARKEN_DISPATCH(NccfKernel)(args);
}

}  // namespace hearken
#endif
