#include "support/backends.h"

#include <cstdlib>

#include "base/simd-target.h"
#include "matrix/cpu/cpu-backend.h"
#include "matrix/open-backend.h"
#include "matrix/probe/survey.h"

namespace hearken {

std::vector<std::string> TestGpuNames() {
  const char* gpu = std::getenv("HEARKEN_TEST_GPU");
  if (gpu != nullptr && std::string_view(gpu) == "1") return {"gpu"};
  return {};
}

std::vector<std::string> TestBackendNames() {
  if (!TestGpuNames().empty()) return TestGpuNames();
  std::vector<std::string> names;
  for (const SimdTarget target : AvailableSimdTargets()) names.emplace_back(EnumName(target));
  names.insert(names.end(), {"threads", "blas"});
  return names;
}

std::unique_ptr<Backend> OpenTestBackend(const std::string& name) {
  if (name == "gpu") {
    SkipGpuSelfCheck();  // These tests tell more.
    return OpenBackend({.use_gpu = UseGpu::kYes});
  }
  if (name == "threads") return std::make_unique<CpuBackend>(5);
  if (name == "blas")
    return std::make_unique<CpuBackend>(3, Precision::kFp32, cpu::GemmMode::kBlas);
  SelectSimdTarget(ParseEnum<SimdTarget>(name, "a backend"));
  auto backend = std::make_unique<CpuBackend>(1, Precision::kFp32, cpu::GemmMode::kBuiltin);
  SelectSimdTarget();
  return backend;
}

}  // namespace hearken
