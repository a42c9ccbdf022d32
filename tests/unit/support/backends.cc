#include "support/backends.h"

#include <cstdlib>

#include "base/simd-target.h"
#include "matrix/cpu/cpu-backend.h"
#include "matrix/open-backend.h"

namespace hearken {

std::vector<std::string> TestBackendNames() {
  const char* gpu = std::getenv("HEARKEN_TEST_GPU");
  if (gpu != nullptr && std::string_view(gpu) == "1") return {"gpu"};
  std::vector<std::string> names = AvailableSimdTargets();
  names.emplace_back("threads");
  if (cpu::IsAvailable(cpu::Arithmetic::kPaired)) names.emplace_back("other_products");
  return names;
}

std::unique_ptr<Backend> OpenTestBackend(const std::string& name) {
  if (name == "gpu") return OpenBackend({.use_gpu = "yes"});
  if (name == "threads") return OpenBackend({.num_threads = 5});
  if (name == "other_products") {
    using enum cpu::Arithmetic;
    return std::make_unique<CpuBackend>(1, cpu::FloatArithmetic() == kPlain ? kPaired : kPlain);
  }
  SelectSimdTarget(name);
  std::unique_ptr<Backend> backend = OpenBackend({.num_threads = 1});
  SelectSimdTarget("");
  return backend;
}

}  // namespace hearken
