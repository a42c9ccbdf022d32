#pragma once
#include <memory>
#include <string>

#include "matrix/backend.h"

namespace hearken::cuda {

struct CudaSettings {
  bool tf32 = false;  // Lets cuBLAS round the factors of its products to 10 bits.
  std::string description;
};

// A backend on the calling thread's current device, which has been chosen and probed.
std::unique_ptr<Backend> MakeCudaBackend(const CudaSettings& settings);

}  // namespace hearken::cuda
