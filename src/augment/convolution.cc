#include "augment/convolution.h"

#include <algorithm>
#include <bit>
#include <complex>
#include <numbers>

#include "base/error.h"

namespace hearken {
namespace {

using Complex = std::complex<double>;

// Unlike operator*, it has no branch for infinities.
Complex Multiply(Complex a, Complex b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

// Radix-2 transforms of a power of two of points. Spectra are in bit-reversed order, which makes no
// difference to their product.
class Fft {
 public:
  explicit Fft(size_t size) : roots_(size / 2) {
    for (size_t k = 0; k < roots_.size(); ++k) {
      roots_[k] = std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(k) / size);
    }
  }

  void Forward(std::span<Complex> points) const {
    for (size_t gap = roots_.size(); gap > 0; gap /= 2) {
      Pass(points, gap, [](Complex& low, Complex& high, Complex root) {
        const Complex difference = low - high;
        low += high;
        high = Multiply(difference, root);
      });
    }
  }

  // Gives the points times their number.
  void Inverse(std::span<Complex> points) const {
    for (size_t gap = 1; gap <= roots_.size(); gap *= 2) {
      Pass(points, gap, [](Complex& low, Complex& high, Complex root) {
        const Complex turned = Multiply(high, std::conj(root));
        high = low - turned;
        low += turned;
      });
    }
  }

 private:
  template <typename Butterfly>
  void Pass(std::span<Complex> points, size_t gap, const Butterfly& butterfly) const {
    const size_t step = roots_.size() / gap;
    for (size_t start = 0; start < points.size(); start += 2 * gap) {
      for (size_t i = 0; i < gap; ++i) {
        butterfly(points[start + i], points[start + i + gap], roots_[i * step]);
      }
    }
  }

  std::vector<Complex> roots_;
};

}  // namespace

Samples Convolve(std::span<const float> signal, std::span<const float> filter) {
  HEARKEN_CHECK(!signal.empty() && !filter.empty());
  if (filter.size() > signal.size()) std::swap(signal, filter);
  const size_t size = std::bit_ceil(2 * filter.size());
  const size_t block = size - filter.size() + 1;
  const Fft fft(size);
  std::vector<Complex> response(size);
  for (size_t i = 0; i < filter.size(); ++i) response[i] = filter[i] / static_cast<double>(size);
  fft.Forward(response);

  Samples result(signal.size() + filter.size() - 1);
  std::vector<Complex> points(size);
  const auto sample = [&](size_t at) { return at < signal.size() ? signal[at] : 0.0F; };
  // The filter is real, so one transform serves two blocks: the real and the imaginary part.
  for (size_t first = 0; first < signal.size(); first += 2 * block) {
    const size_t second = first + block;
    std::ranges::fill(points, Complex());
    for (size_t i = 0; i < block; ++i) points[i] = Complex(sample(first + i), sample(second + i));
    fft.Forward(points);
    for (size_t i = 0; i < size; ++i) points[i] = Multiply(points[i], response[i]);
    fft.Inverse(points);
    for (size_t i = 0; i < size && first + i < result.size(); ++i) {
      result[first + i] += points[i].real();
      if (second + i < result.size()) result[second + i] += points[i].imag();
    }
  }
  return result;
}

}  // namespace hearken
