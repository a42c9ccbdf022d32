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
};

GpuDriver QueryGpuDriver();

}  // namespace hearken
