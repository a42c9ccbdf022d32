#include "support/backends.h"

#include <cstdlib>

#include "base/simd-target.h"
#include "matrix/open-backend.h"

namespace hearken {

std::vector<std::string> TestBackendNames() {
  const char* gpu = std::getenv("HEARKEN_TEST_GPU");
  if (gpu != nullptr && std::string_view(gpu) == "1") return {"gpu"};
  std::vector<std::string> names;
  for (const SimdTarget target : AvailableSimdTargets()) names.emplace_back(EnumName(target));
  names.emplace_back("threads");
  return names;
}

std::unique_ptr<Backend> OpenTestBackend(const std::string& name) {
  if (name == "gpu") return OpenBackend({.use_gpu = "yes"});
  if (name == "threads") return OpenBackend({.num_threads = 5});
  SelectSimdTarget(ParseEnum<SimdTarget>(name, "a backend"));
  std::unique_ptr<Backend> backend = OpenBackend({.num_threads = 1});
  SelectSimdTarget();
  return backend;
}

}  // namespace hearken
