#pragma once
#include <memory>

#include "base/options.h"
#include "matrix/backend.h"

namespace hearken {

struct BackendOptions {
  std::string use_gpu = "no";
  int num_threads = 0;
  bool tf32 = false;
  std::string max_memory = {};
  std::string precision = "fp32";
  void Register(Options& options);
};

// Whether a value of --use-gpu is yes or optional. Throws UsageError unless it is those or no.
bool WantsGpu(const std::string& use_gpu);

// Throws the diagnosis unless some GPU has run the probe kernel.
void RequireGpu();

// Tools call this before they read any data, so that a fault in the GPU's set-up comes first.
std::unique_ptr<Backend> OpenBackend(const BackendOptions& options);

}  // namespace hearken
