#include "base/simd-target.h"

#include <algorithm>
#include <atomic>
#include <string>

#include "base/environment.h"
#include "base/error.h"
#include "base/strings.h"

namespace hearken {
namespace {

constexpr int kUnset = -1;
std::atomic<int> current = kUnset;

SimdTarget FindAvailable(std::string_view name) {
  std::string choices;
  for (const SimdTarget target : AvailableSimdTargets()) {
    if (name.empty() || name == EnumName(target)) return target;
    choices += fmt::format("{}{}", choices.empty() ? "" : ", ", EnumName(target));
  }
  throw Error("HEARKEN_SIMD: this CPU has no instruction set '{}'; choose from {}", Printable(name),
              choices);
}

}  // namespace

// Tests for the extensions that Highway compiles each target with. The builtin also checks that the
// kernel saves the wide registers.
std::vector<SimdTarget> AvailableSimdTargets() {
  std::vector<SimdTarget> targets;
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
      __builtin_cpu_supports("aes") && __builtin_cpu_supports("pclmul")) {
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512cd")) {
      targets.push_back(SimdTarget::kAvx512);
    }
    targets.push_back(SimdTarget::kAvx2);
  }
#elif defined(__aarch64__)
  targets.push_back(SimdTarget::kNeon);
#endif
  targets.push_back(SimdTarget::kPortable);
  return targets;
}

void SelectSimdTarget(std::optional<SimdTarget> target) {
  const std::vector<SimdTarget> available = AvailableSimdTargets();
  HEARKEN_CHECK(!target || std::ranges::count(available, *target) > 0);
  current = static_cast<int>(target.value_or(available.front()));
}

SimdTarget CurrentSimdTarget() {
  if (current == kUnset) {
    SelectSimdTarget(FindAvailable(EnvironmentVariable("HEARKEN_SIMD")));
  }
  return static_cast<SimdTarget>(current.load());
}

}  // namespace hearken
