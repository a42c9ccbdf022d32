#pragma once
#include <string>
#include <vector>

#include "matrix/probe/module.h"

namespace hearken {

// What NVIDIA's driver says of itself. It answers even when the toolkit's runtime is missing, or
// too new for it.
struct GpuDriver {
  bool found = false;
  std::string release;   // As in "580.65.06"; empty if unknown.
  int cuda_version = 0;  // The newest toolkit that it knows: 12020 for 12.2.
  GpuStatus status;      // Of starting it.
  std::vector<GpuCard> cards;
  // For each: whether this process had a context on it already, as a library's host may.
  std::vector<bool> was_open;
};

GpuDriver QueryGpuDriver();

// At its end, gives the calling thread back the CUDA context that it had, and so its current GPU.
// It is for the library, whose host may use CUDA too. It loads no driver.
class HostContextScope {
 public:
  HostContextScope();
  HostContextScope(const HostContextScope&) = delete;
  HostContextScope& operator=(const HostContextScope&) = delete;
  ~HostContextScope();
};

}  // namespace hearken
