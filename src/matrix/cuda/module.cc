#include "matrix/probe/module.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include "base/build-info.h"
#include "matrix/cuda/cuda-backend.h"
#include "matrix/cuda/launch.h"
#include "matrix/cuda/probe.h"

namespace hearken::cuda {
namespace {

GpuStatus ToStatus(cudaError_t code) {
  if (code == cudaSuccess) return {};
  cudaGetLastError();  // Or the next launch, on another device, would report it again.
  return {code, cudaGetErrorString(code)};
}

class Module : public CudaModule {
 public:
  std::string DescribeLibraries() override {
    int runtime = 0;
    cudaRuntimeGetVersion(&runtime);
    const auto blas = [](libraryPropertyType part) {
      int number = 0;
      cublasGetProperty(part, &number);
      return number;
    };
    return fmt::format("runtime {}.{}, cuBLAS {}.{}.{}", runtime / 1000, runtime % 1000 / 10,
                       blas(MAJOR_VERSION), blas(MINOR_VERSION), blas(PATCH_LEVEL));
  }

  GpuStatus CountDevices(int& count) override { return ToStatus(cudaGetDeviceCount(&count)); }

  GpuStatus Identify(int device, GpuCard& card) override {
    cudaDeviceProp properties{};
    const cudaError_t code = cudaGetDeviceProperties(&properties, device);
    card = {properties.name, 10 * properties.major + properties.minor};
    for (const char byte : properties.uuid.bytes)
      card.uuid += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    return ToStatus(code);
  }

  GpuStatus MeasureFreeMemory(int device, size_t& bytes) override {
    size_t total = 0;
    const cudaError_t code = cudaSetDevice(device);
    return ToStatus(code == cudaSuccess ? cudaMemGetInfo(&bytes, &total) : code);
  }

  GpuStatus RunProbeKernel(int device) override {
    const cudaError_t code = cudaSetDevice(device);
    return ToStatus(code == cudaSuccess ? Probe() : code);
  }

  void Release(int device) override {
    if (cudaSetDevice(device) == cudaSuccess) cudaDeviceReset();
    cudaGetLastError();
  }

  std::unique_ptr<Backend> MakeBackend(int device, Precision precision,
                                       const std::string& description) override {
    Check(cudaSetDevice(device), "choosing the device");
    return MakeCudaBackend({.precision = precision, .description = description});
  }
};

}  // namespace
}  // namespace hearken::cuda

const char* HearkenCudaVersion() { return hearken::BuildVersion(); }

hearken::CudaModule* HearkenCudaModule() {
  static hearken::cuda::Module module;
  return &module;
}
