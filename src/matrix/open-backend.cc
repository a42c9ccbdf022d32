#include "matrix/open-backend.h"

#include "base/log.h"
#include "matrix/cpu/cpu-backend.h"

namespace hearken {

void BackendOptions::Register(Options& options) {
  options.Add("use-gpu", &use_gpu, "yes, no, or optional to fall back on the CPU.");
  options.Add("num-threads", &num_threads,
              "CPU threads; 0 for every core that this process may use.");
}

std::unique_ptr<Backend> OpenBackend(const BackendOptions& options) {
  constexpr int kMostThreads = 1024;
  if (options.num_threads < 0 || options.num_threads > kMostThreads) {
    throw UsageError("--num-threads must be from 0 to {}, not {}", kMostThreads,
                     options.num_threads);
  }
  if (options.use_gpu == "yes") {
    throw Error("--use-gpu=yes, but this build has no GPU back end; use --use-gpu=no");
  }
  if (options.use_gpu == "optional") {
    LogInfo("using the CPU, as this build has no GPU back end");
  } else if (options.use_gpu != "no") {
    throw UsageError("--use-gpu must be yes, no or optional, not '{}'", options.use_gpu);
  }
  return std::make_unique<CpuBackend>(options.num_threads);
}

}  // namespace hearken
