#pragma once
#include <memory>

#include "base/options.h"
#include "matrix/backend.h"

namespace hearken {

struct BackendOptions {
  std::string use_gpu = "no";
  int num_threads = 0;
  void Register(Options& options);
};

std::unique_ptr<Backend> OpenBackend(const BackendOptions& options);

}  // namespace hearken
