#include "audio/leveller.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "feat/pretrained-frontends.h"
#include "support/test-support.h"

namespace hearken {
namespace {

TEST(Leveller, RaisesAQuietVoiceButNoPause) {
  constexpr int kRate = 1000;
  std::vector<float> samples(6 * kRate, 8000);
  std::fill_n(samples.begin() + kRate, 750, 3);
  std::fill(samples.begin() + 3 * kRate, samples.end(), 100);
  const std::vector<float> before = samples;
  LevelSegment(samples, kRate);
  EXPECT_TRUE(std::equal(samples.begin(), samples.begin() + 3 * kRate, before.begin()));
  EXPECT_FLOAT_EQ(samples[4 * kRate], 1000);
  EXPECT_FLOAT_EQ(samples.back(), 1000);
}

TEST(LogMelFrontend, IgnoresDigitalSilence) {
  const Matrix noise = RandomMatrix(1, 16000, 1);
  std::vector<float> samples(noise.values().begin(), noise.values().end());
  const LogMelFrontend frontend({});
  FrontendState state;
  samples.resize(17000);
  const Matrix expected = frontend.Compute(samples, state).rows;
  samples.resize(160000);
  EXPECT_EQ(Matrix(frontend.Compute(samples, state).rows.View().Rows(0, expected.rows())),
            expected);
}

}  // namespace
}  // namespace hearken
