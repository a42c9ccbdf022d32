// Measures how fast one core multiplies and adds when every operand is in a register.
#include <algorithm>
#include <string>

#include "base/error.h"
#include "base/simd-target.h"
#include "base/stopwatch.h"
#include "base/tool.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "../tools/bench/fma-peak.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hearken::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

// Enough independent sums to fill every pipeline, and few enough for the registers.
constexpr int kSums = HWY_ARCH_ARM_A64 ? 24 : 12;

// Returns the operations done, counting a multiplication and an addition as two.
double MultiplyAndAdd(int steps) {
  const hn::ScalableTag<float> d;
  const volatile float unknown = 1e-3F;  // Or the compiler could do the sums itself.
  const auto left = hn::Set(d, unknown);
  decltype(hn::Zero(d)) sums[kSums];
#pragma GCC unroll 24
  for (auto& sum : sums) sum = hn::Set(d, unknown);
  for (int step = 0; step < steps; ++step) {
#pragma GCC unroll 24
    for (auto& sum : sums) sum = hn::MulAdd(left, sum, left);
  }
  auto total = hn::Zero(d);
#pragma GCC unroll 24
  for (const auto& sum : sums) total = hn::Add(total, sum);
  HEARKEN_CHECK(hn::GetLane(hn::SumOfLanes(d, total)) > 0);
  return 2.0 * steps * kSums * hn::Lanes(d);
}

}  // namespace
}  // namespace hearken::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hearken {
namespace {

// The best of many bursts, each too short to be interrupted often.
double PeakGflops() {
  constexpr int kBursts = 200;
  constexpr int kSteps = 500'000;
  double best = 0;
  for (int burst = 0; burst < kBursts; ++burst) {
    const Stopwatch watch;
    const double operations = HEARKEN_DISPATCH(MultiplyAndAdd)(kSteps);
    best = std::max(best, operations / watch.Elapsed() / 1e9);
  }
  return best;
}

}  // namespace
}  // namespace hearken

int main(int argc, char** argv) {
  return hearken::RunTool(argc, argv, [](hearken::CommandLine& cli) {
    cli.Describe("Print each instruction set of this CPU, best first, and its peak fp32 GFLOP/s.",
                 "fma-peak");
    cli.Parse();
    for (const hearken::SimdTarget target : hearken::AvailableSimdTargets()) {
      hearken::SelectSimdTarget(target);
      fmt::print("{} {:.1f}\n", EnumName(target), hearken::PeakGflops());
    }
  });
}
#endif
