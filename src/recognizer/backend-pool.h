#pragma once
#include <algorithm>
#include <memory>
#include <vector>

#include "base/thread-pool.h"
#include "matrix/open-backend.h"

namespace hearken {

// Workers with a backend each. Threads take recordings of their own where there are enough, and
// otherwise share the network's work. A GPU or a cap on memory is not divided.
struct BackendPool {
  BackendPool(BackendOptions options, int recordings)
      : workers(WantsGpu(options.use_gpu) || !options.max_memory.empty()
                    ? 1
                    : std::min(CountThreads(options), recordings)) {
    options.num_threads = CountThreads(options) / workers.size();
    while (std::ssize(backends) < workers.size()) backends.push_back(OpenBackend(options));
  }

  ThreadPool workers;
  std::vector<std::unique_ptr<Backend>> backends;

 private:
  static int CountThreads(const BackendOptions& options) {
    return options.num_threads > 0 ? options.num_threads : AvailableCores();
  }
};

}  // namespace hearken
