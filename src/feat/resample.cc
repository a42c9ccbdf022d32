#include "feat/resample.h"

#include <soxr.h>

#include <cmath>

#include "base/error.h"

namespace hearken {

std::vector<float> Resample(std::span<const float> samples, double from_rate, double to_rate) {
  // A wider ratio comes from a damaged header, and could fill the memory.
  constexpr double kMaxRatio = 100;
  const double ratio = to_rate / from_rate;
  if (!(ratio >= 1 / kMaxRatio && ratio <= kMaxRatio)) {
    throw Error("cannot resample from {:g} Hz to {:g} Hz: they differ more than {} times",
                from_rate, to_rate, kMaxRatio);
  }
  std::vector<float> result(std::llround(samples.size() * ratio));
  if (result.empty()) return result;
  const soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
  size_t written = 0;
  const soxr_error_t failure =
      soxr_oneshot(from_rate, to_rate, 1, samples.data(), samples.size(), nullptr, result.data(),
                   result.size(), &written, nullptr, &quality, nullptr);
  if (failure != nullptr) {
    throw Error("cannot resample from {:g} Hz to {:g} Hz: {}", from_rate, to_rate, failure);
  }
  result.resize(written);
  return result;
}

}  // namespace hearken
