#include "feat/spectral/cepstrum-kernel.h"

#include <algorithm>

#include "base/simd-target.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "feat/spectral/cepstrum-kernel.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// These need highway.h first.
#include <hwy/contrib/math/math-inl.h>

#include "feat/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hearken::HWY_NAMESPACE {
namespace {
using namespace lanes;

// The Levinson-Durbin recursion (Makhoul, 1975). Vector k of `predictor`, from 1, gets the weight
// of the sample k steps back. Returns the error of the prediction.
Floats FitPredictor(const float* HWY_RESTRICT autocorrelation, int order,
                    float* HWY_RESTRICT predictor) {
  constexpr float kLeastShrinkage = 1e-5F;  // Keeps the error positive despite rounding.
  Floats error = Get(autocorrelation, 0);
  for (int n = 1; n <= order; ++n) {
    Floats unexplained = Get(autocorrelation, n);
    for (int k = 1; k < n; ++k) {
      unexplained = hn::NegMulAdd(Get(predictor, k), Get(autocorrelation, n - k), unexplained);
    }
    const Floats reflection = unexplained / error;
    for (int k = 1; 2 * k <= n; ++k) {
      const Floats low = Get(predictor, k);
      const Floats high = Get(predictor, n - k);
      Put(hn::NegMulAdd(reflection, high, low), predictor, k);
      Put(hn::NegMulAdd(reflection, low, high), predictor, n - k);
    }
    Put(reflection, predictor, n);
    error =
        error * hn::Max(hn::NegMulAdd(reflection, reflection, Splat(1)), Splat(kLeastShrinkage));
  }
  return error;
}

// Vectors 1 to count - 1 of `cepstrum` get that of the all-pole filter.
void PredictorToCepstrum(const float* HWY_RESTRICT predictor, int count,
                         float* HWY_RESTRICT cepstrum) {
  for (int n = 1; n < count; ++n) {
    Floats sum = Splat(0);
    for (int k = 1; k < n; ++k) {
      sum = hn::MulAdd(Splat(k) * Get(cepstrum, k), Get(predictor, n - k), sum);
    }
    Put(hn::MulAdd(sum, Splat(1.0F / n), Get(predictor, n)), cepstrum, n);
  }
}

void CepstrumKernel(const CepstrumArgs& args) {
  const int filters = args.basis.cols();
  const int outputs = args.basis.rows();
  const size_t vectors = std::max(filters, outputs);
  const auto memory = AllocateVectors(2 * vectors);
  float* in = memory.get();
  float* out = in + vectors * kLanes;

  for (int first = 0; first < args.cepstra.rows(); first += kLanes) {
    const int count = std::min(kLanes, args.cepstra.rows() - first);
    LoadLanes(args.log_mel.Rows(first, count), in);
    for (int i = 0; i < filters && args.predict; ++i) {
      Put(hn::Exp(kFloats, Get(in, i) * Splat(args.compress_factor)), in, i);
    }
    for (int i = 0; i < outputs; ++i) Put(WeightedSum(args.basis.Row(i), in), out, i);
    if (args.predict) {
      const Floats error = FitPredictor(out, outputs - 1, in);
      // Kaldi floors the logarithm at 0.
      Put(hn::Log(kFloats, hn::Max(error, Splat(1))), out, 0);
      PredictorToCepstrum(in, args.cepstra.cols(), out);
    }
    for (int i = 0; i < args.cepstra.cols(); ++i) Put(Get(out, i) * Splat(args.gains[i]), out, i);
    StoreLanes(out, args.cepstra.Rows(first, count));
  }
}

}  // namespace
}  // namespace hearken::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearken {

void ComputeCepstra(const CepstrumArgs& args) {
  HEARKEN_CHECK(args.log_mel.cols() == args.basis.cols());
  HEARKEN_CHECK(args.cepstra.cols() == std::ssize(args.gains));
  HEARKEN_CHECK(args.cepstra.cols() <= args.basis.rows());
  HEARKEN_DISPATCH(CepstrumKernel)(args);
}

}  // namespace hearken
#endif
