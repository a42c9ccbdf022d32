#pragma once
#include <memory>
#include <string>

#include "matrix/backend.h"

namespace hearken::cuda {

struct CudaSettings {
  Precision precision = Precision::kFp32;
  std::string description;
};

// A backend on the calling thread's current device, which has been chosen and probed.
std::unique_ptr<Backend> MakeCudaBackend(const CudaSettings& settings);

}  // namespace hearken::cuda
