#include "feat/spectral/fft-plan.h"

#include <cmath>
#include <numbers>

#include "base/error.h"

namespace hearken {
namespace {

std::vector<int> Factorize(int number) {
  std::vector<int> factors;
  for (; number % 4 == 0; number /= 4) factors.push_back(4);
  for (int factor = 2; number > 1; ++factor) {
    for (; number % factor == 0; number /= factor) factors.push_back(factor);
  }
  return factors;
}

std::vector<FftPlan::Root> RootsOfUnity(int order, int count) {
  std::vector<FftPlan::Root> roots(count);
  for (int k = 0; k < count; ++k) {
    const double angle = -2 * std::numbers::pi * k / order;
    roots[k] = {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))};
  }
  return roots;
}

}  // namespace

FftPlan::FftPlan(int real_size) : size(real_size), points(packed() ? size / 2 : size) {
  HEARKEN_CHECK(size >= 2);
  radices = Factorize(points);
  roots = RootsOfUnity(points, points);
  unpack_roots = RootsOfUnity(size, points / 2 + 1);
  // Each pass sorts frequencies by one more digit, lowest first.
  position.resize(points);
  for (int k = 0; k < points; ++k) {
    int digits = k;
    for (const int radix : radices) {
      position[k] = position[k] * radix + digits % radix;
      digits /= radix;
    }
  }
}

}  // namespace hearken
