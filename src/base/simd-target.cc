#include "base/simd-target.h"

#include <hwy/targets.h>

#include <cstdlib>
#include <mutex>

#include "base/error.h"
#include "base/strings.h"

namespace hearken {
namespace {

struct Target {
  const char* name;
  int64_t bits;
};

std::vector<Target> Available() {
  static const int64_t supported = hwy::SupportedTargets() & HWY_TARGETS;
  std::vector<Target> targets;
  for (const Target target :
       {Target{"avx512", HWY_AVX3}, Target{"avx2", HWY_AVX2}, Target{"neon", HWY_NEON},
        Target{"portable", HWY_EMU128 | HWY_SCALAR}}) {
    if ((supported & target.bits) != 0) targets.push_back({target.name, supported & target.bits});
  }
  return targets;
}

std::string& Current() {
  static std::string name;
  return name;
}

}  // namespace

std::vector<std::string> AvailableSimdTargets() {
  std::vector<std::string> names;
  for (const Target& target : Available()) names.emplace_back(target.name);
  return names;
}

void SelectSimdTarget(std::string_view name) {
  std::string choices;
  for (const Target& target : Available()) {
    if (name.empty() || name == target.name) {
      hwy::DisableTargets(~target.bits);
      hwy::GetChosenTarget().Update(target.bits);
      Current() = target.name;
      return;
    }
    choices += fmt::format("{}{}", choices.empty() ? "" : ", ", target.name);
  }
  throw Error("this CPU has no instruction set '{}'; choose from {}", Printable(name), choices);
}

const std::string& CurrentSimdTarget() {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (Current().empty()) {
    const char* wanted = std::getenv("HEARKEN_SIMD");
    WithContext("HEARKEN_SIMD", [&] { SelectSimdTarget(wanted == nullptr ? "" : wanted); });
  }
  return Current();
}

}  // namespace hearken
