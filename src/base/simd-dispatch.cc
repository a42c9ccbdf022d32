// The three functions that Highway's run-time dispatch calls, and all that we need of libhwy.
// Loading that library calibrates a benchmark timer, which takes longer than the rest of a tool's
// start-up. With these definitions ahead of it, the linker leaves it out.
#include "base/simd-target.h"
// Highway's headers must come second.
#include <hwy/targets.h>

#include <atomic>
#include <cstdint>

namespace {

std::atomic<int64_t> disabled = 0;

// Tests for the extensions that Highway compiles each target with. The builtin also checks that
// the kernel saves the wide registers.
int64_t DetectTargets() {
  int64_t targets = HWY_ENABLED_BASELINE;
#if HWY_ARCH_X86_64
  __builtin_cpu_init();
  if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
        __builtin_cpu_supports("aes") && __builtin_cpu_supports("pclmul"))) {
    return targets;
  }
  targets |= HWY_AVX2;
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512cd")) {
    targets |= HWY_AVX3;
  }
#endif
  return targets;
}

}  // namespace

// Weak, in case something else brings in a static libhwy.
namespace hwy {

[[gnu::weak]] int64_t SupportedTargets() { return DetectTargets() & ~disabled; }

[[gnu::weak]] void DisableTargets(int64_t disabled_targets) {
  disabled = disabled_targets;
  GetChosenTarget().DeInit();
}

[[gnu::weak]] ChosenTarget& GetChosenTarget() {
  static ChosenTarget chosen;
  return chosen;
}

}  // namespace hwy
