#include "feat/fbank-frontend.h"

#include "feat/transform/cmvn.h"
#include "feat/transform/deltas.h"
#include "feat/transform/frames.h"
#include "support/test-support.h"

namespace hearken {
namespace {

TEST(FbankFrontend, EqualsThePipelineOfToolsInEachOrder) {
  const Matrix samples = RandomMatrix(1, 4000, 1, 1000);
  for (const InputStep step : {InputStep::kNormalize, InputStep::kStack, InputStep::kSubsample}) {
    FbankFrontendOptions options;
    options.input.options = {.normalize = Normalization::kUtterance,
                             .stack = 4,
                             .left_context = 1,
                             .deltas_after = step};
    Matrix expected = Fbank(options.features).Compute(samples.values(), 0);
    DoubleMatrix stats;
    AccumulateCmvnStats(expected, stats);
    ApplyCmvn(stats, true, expected);
    if (step == InputStep::kNormalize) expected = AddDeltas(expected, {});
    expected = SpliceFrames(expected, 1, 2);
    if (step == InputStep::kStack) expected = AddDeltas(expected, {});
    expected = SubsampleFrames(expected, 3, 0);
    if (step == InputStep::kSubsample) expected = AddDeltas(expected, {});

    const FbankFrontend frontend(options);
    FrontendState state;
    EXPECT_EQ(frontend.Compute(samples.values(), state), expected) << EnumName(step);
    EXPECT_TRUE(
        frontend.Compute(samples.values().first(frontend.frame_length() - 1), state).empty());
    EXPECT_EQ(frontend.Compute(samples.values().first(frontend.frame_length()), state).rows(), 1);
  }
}

}  // namespace

}  // namespace hearken
