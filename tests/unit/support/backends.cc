#include "support/backends.h"

#include <cstdlib>

#include "base/simd-target.h"
#include "matrix/open-backend.h"

namespace hearken {

std::vector<std::string> TestBackendNames() {
  const char* gpu = std::getenv("HEARKEN_TEST_GPU");
  if (gpu != nullptr && std::string_view(gpu) == "1") return {"gpu"};
  std::vector<std::string> names = AvailableSimdTargets();
  names.emplace_back("threads");
  return names;
}

std::unique_ptr<Backend> OpenTestBackend(const std::string& name) {
  if (name == "gpu") return OpenBackend({.use_gpu = "yes"});
  if (name == "threads") return OpenBackend({.num_threads = 5});
  SelectSimdTarget(name);
  std::unique_ptr<Backend> backend = OpenBackend({.num_threads = 1});
  SelectSimdTarget("");
  return backend;
}

}  // namespace hearken
