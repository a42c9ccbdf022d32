// Plants faults in the emulated GPU, which the self-check must find.
#include "matrix/self-check/self-check.h"

#include <filesystem>
#include <map>

#include "emulator.h"
#include "io/input.h"
#include "matrix/open-backend.h"
#include "support/backends.h"

namespace hearken {
namespace {

using emulator::counters;
using emulator::settings;

// Each of the templates is compiled for two tiles, and the survey has run the probe.
size_t CountKernelsInSource() {
  size_t count = 0;
  const auto folder = std::filesystem::path(__FILE__).parent_path() / "../../src/matrix/cuda";
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() != ".cu" || entry.path().stem() == "probe") continue;
    const std::string text = Input::FromPath(entry.path()).ReadAll();
    for (size_t place = 0; (place = text.find("\n__global__", place + 1)) != std::string::npos;)
      count += text[place - 1] == '>' ? 2 : 1;
  }
  return count;
}

TEST(EmulatedSelfCheck, PassesWithRoomForACardsRounding) {
  for (const Precision precision : {Precision::kFp32, Precision::kTf32, Precision::kBf16}) {
    const auto gpu = OpenBackend({.use_gpu = UseGpu::kYes, .precision = precision});
    for (const OpTrial& trial : OpTrials()) {
      if (precision != Precision::kFp32 && !trial.multiplies) continue;
      const OpComparison result = CompareWithCpu(trial, *gpu);
      EXPECT_EQ(result.fault, "") << trial.name;
      EXPECT_LT(result.difference, result.limit / 10)
          << trial.name << " in " << EnumName(precision);
    }
  }
}

TEST(EmulatedSelfCheck, FindsAMissingBlockInEachKernelAndEachMissingBarrier) {
  if (emulator::ActiveSanitizer() != emulator::Sanitizer::kNone)
    GTEST_SKIP() << "the faults would stop it";
  const auto gpu = OpenTestBackend("forward");
  std::map<const void*, const OpTrial*> kernels;
  std::map<emulator::Barrier, const OpTrial*> barriers;
  for (const OpTrial& trial : OpTrials()) {
    counters = {};
    trial.Run(*gpu);
    for (const void* kernel : counters.kernels) kernels.emplace(kernel, &trial);
    for (const emulator::Barrier& barrier : counters.barriers) barriers.emplace(barrier, &trial);
  }
  const auto finds_fault = [&](const OpTrial& trial) {
    return !CompareWithCpu(trial, *OpenTestBackend("forward")).fault.empty() ||
           !CompareWithCpu(trial, *OpenTestBackend("shuffled")).fault.empty();
  };
  EXPECT_EQ(kernels.size(), CountKernelsInSource());
  for (const auto& [kernel, trial] : kernels) {
    settings.broken_kernel = kernel;
    EXPECT_TRUE(finds_fault(*trial)) << trial->name;
  }
  settings.broken_kernel = nullptr;
  for (const auto& [barrier, trial] : barriers) {
    if (!barrier.whole_block) continue;
    settings.removed_barrier = barrier;
    EXPECT_TRUE(finds_fault(*trial)) << barrier.file << ':' << barrier.line;
  }
}

}  // namespace
}  // namespace hearken
