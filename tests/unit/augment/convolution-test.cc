#include "augment/convolution.h"

#include <gtest/gtest.h>

namespace hearken {
namespace {

Samples RandomSamples(size_t count, Random& random) {
  Samples samples(count);
  for (float& sample : samples) sample = random.Uniform(-1, 1);
  return samples;
}

TEST(Convolve, AgreesWithTheDefinitionAcrossBlockEdges) {
  Random random(1);
  for (const size_t taps : {1, 2, 3, 8, 9, 100}) {
    for (size_t length = 1; length < 700; length += 1 + length / 20) {
      const Samples signal = RandomSamples(length, random);
      const Samples filter = RandomSamples(taps, random);
      std::vector<double> expected(length + taps - 1);
      for (size_t i = 0; i < length; ++i) {
        for (size_t k = 0; k < taps; ++k) expected[i + k] += signal[i] * filter[k];
      }
      const Samples result = Convolve(signal, filter);
      ASSERT_EQ(result.size(), expected.size());
      for (size_t i = 0; i < result.size(); ++i) ASSERT_NEAR(result[i], expected[i], 1e-5);
    }
  }
}

}  // namespace
}  // namespace hearken
