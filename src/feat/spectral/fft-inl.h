// A Fourier transform of one signal in each vector lane.
// Included once for each Highway target, hence the toggling guard.
#if defined(HEARKEN_FEAT_FFT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HEARKEN_FEAT_FFT_INL_H
#undef HEARKEN_FEAT_FFT_INL_H
#else
#define HEARKEN_FEAT_FFT_INL_H
#endif

#include <hwy/highway.h>

#include "feat/lanes-inl.h"
#include "feat/spectral/fft-plan.h"

HWY_BEFORE_NAMESPACE();
namespace hearken::HWY_NAMESPACE::fft {
using namespace lanes;

// In a buffer, a complex point is two vectors: real, then imaginary.
struct Complex {
  Floats real;
  Floats imag;
};

HWY_INLINE Complex GetPoint(const float* buffer, int point) {
  return {Get(buffer, 2 * point), Get(buffer, 2 * point + 1)};
}
HWY_INLINE void PutPoint(const Complex& value, float* buffer, int point) {
  Put(value.real, buffer, 2 * point);
  Put(value.imag, buffer, 2 * point + 1);
}
HWY_INLINE Complex Plus(const Complex& a, const Complex& b) {
  return {a.real + b.real, a.imag + b.imag};
}
HWY_INLINE Complex Minus(const Complex& a, const Complex& b) {
  return {a.real - b.real, a.imag - b.imag};
}
HWY_INLINE Complex Rotate(const Complex& a, FftPlan::Root root) {
  const Floats real = Splat(root.real);
  const Floats imag = Splat(root.imag);
  return {hn::MulSub(a.real, real, a.imag * imag), hn::MulAdd(a.real, imag, a.imag * real)};
}
HWY_INLINE Floats Norm(const Complex& a) { return hn::MulAdd(a.real, a.real, a.imag * a.imag); }

// A pass splits each block of `block` points into `radix` blocks, one for each remainder of the
// frequency divided by the radix.
template <bool kRotate>
inline void Radix4Pass(const FftPlan& plan, int block, float* HWY_RESTRICT data) {
  const int gap = block / 4;
  const int step = plan.points / block;
  const int points = plan.points;
  const FftPlan::Root* roots = plan.roots.data();
  for (int start = 0; start < points; start += block) {
    for (int i = 0; i < gap; ++i) {
      float* first = data + 2 * kLanes * (start + i);
      const Complex x0 = GetPoint(first, 0);
      const Complex x1 = GetPoint(first, gap);
      const Complex x2 = GetPoint(first, 2 * gap);
      const Complex x3 = GetPoint(first, 3 * gap);
      const Complex even_sum = Plus(x0, x2);
      const Complex odd_sum = Plus(x1, x3);
      const Complex even_difference = Minus(x0, x2);
      const Complex odd_turned{x1.imag - x3.imag, x3.real - x1.real};  // -i (x1 - x3)
      const Complex y1 = Plus(even_difference, odd_turned);
      const Complex y2 = Minus(even_sum, odd_sum);
      const Complex y3 = Minus(even_difference, odd_turned);
      PutPoint(Plus(even_sum, odd_sum), first, 0);
      PutPoint(kRotate ? Rotate(y1, roots[i * step]) : y1, first, gap);
      PutPoint(kRotate ? Rotate(y2, roots[2 * i * step]) : y2, first, 2 * gap);
      PutPoint(kRotate ? Rotate(y3, roots[3 * i * step]) : y3, first, 3 * gap);
    }
  }
}

inline void Radix2Pass(const FftPlan& plan, int block, float* HWY_RESTRICT data) {
  const int gap = block / 2;
  const int step = plan.points / block;
  for (int start = 0; start < plan.points; start += block) {
    for (int i = 0; i < gap; ++i) {
      const Complex x0 = GetPoint(data, start + i);
      const Complex x1 = GetPoint(data, start + i + gap);
      PutPoint(Plus(x0, x1), data, start + i);
      PutPoint(Rotate(Minus(x0, x1), plan.roots[i * step]), data, start + i + gap);
    }
  }
}

// By the definition of the transform. `scratch` holds `radix` points.
inline void AnyRadixPass(const FftPlan& plan, int radix, int block, float* HWY_RESTRICT data,
                         float* HWY_RESTRICT scratch) {
  const int gap = block / radix;
  const int step = plan.points / block;
  for (int start = 0; start < plan.points; start += block) {
    for (int i = 0; i < gap; ++i) {
      for (int n = 0; n < radix; ++n) PutPoint(GetPoint(data, start + i + n * gap), scratch, n);
      for (int k = 0; k < radix; ++k) {
        Complex sum = GetPoint(scratch, 0);
        for (int n = 1, root = 0; n < radix; ++n) {
          root += k * gap * step;
          if (root >= plan.points) root -= plan.points;
          sum = Plus(sum, Rotate(GetPoint(scratch, n), plan.roots[root]));
        }
        PutPoint(Rotate(sum, plan.roots[k * i * step]), data, start + i + k * gap);
      }
    }
  }
}

inline void ComplexTransform(const FftPlan& plan, float* data, float* scratch) {
  int block = plan.points;
  for (const int radix : plan.radices) {
    if (block == 4) {
      Radix4Pass<false>(plan, block, data);
    } else if (radix == 4) {
      Radix4Pass<true>(plan, block, data);
    } else if (radix == 2) {
      Radix2Pass(plan, block, data);
    } else {
      AnyRadixPass(plan, radix, block, data, scratch);
    }
    block /= radix;
  }
}

// The vector in which PowerSpectrum leaves a frequency below size / 2.
HWY_INLINE int PowerIndex(const FftPlan& plan, int frequency) {
  return 2 * plan.position[frequency];
}

// Replaces plan.size real vectors by their squared magnitudes at each frequency. `data` and
// `scratch` each have room for plan.points complex points.
inline void PowerSpectrum(const FftPlan& plan, float* data, float* scratch) {
  if (!plan.packed()) {
    for (int i = plan.size - 1; i >= 0; --i) PutPoint({Get(data, i), Splat(0)}, data, i);
    ComplexTransform(plan, data, scratch);
    for (int i = 0; i < plan.points; ++i) Put(Norm(GetPoint(data, i)), data, 2 * i);
    return;
  }
  ComplexTransform(plan, data, scratch);
  // Frequencies k and points - k together give twice the spectra of the even and odd samples.
  for (int k = 0; 2 * k <= plan.points; ++k) {
    const int low = plan.position[k];
    const int high = plan.position[k == 0 ? 0 : plan.points - k];
    const Complex a = GetPoint(data, low);
    const Complex b = GetPoint(data, high);
    const Complex even{a.real + b.real, a.imag - b.imag};
    const Complex odd = Rotate({a.imag + b.imag, b.real - a.real}, plan.unpack_roots[k]);
    // In this order, so that at k = 0 the Nyquist frequency is the one overwritten.
    Put(Norm(Minus(even, odd)) * Splat(0.25F), data, 2 * high);
    Put(Norm(Plus(even, odd)) * Splat(0.25F), data, 2 * low);
  }
}

}  // namespace hearken::HWY_NAMESPACE::fft
HWY_AFTER_NAMESPACE();

#endif
