#pragma once
#include <optional>
#include <string>
#include <vector>

namespace hearken {

// What nvcc put in a module, as tools/cuda-config.sh recorded it. Capabilities rise in each list.
struct CudaManifest {
  int toolkit = 0;             // 12020 for 12.2.
  std::vector<int> supported;  // All that this nvcc could have compiled for.
  std::vector<int> machine_code;
  std::vector<int> ptx;
  std::string nvcc;  // As make was told it.
};

// The path in HEARKEN_CUDA_MODULE, or else the module built with this program; empty if neither.
std::string FindCudaModule();

// Reads the file without loading it. A module that nvcc did not build has no manifest.
std::optional<CudaManifest> ReadCudaManifest(const std::string& path);

}  // namespace hearken
