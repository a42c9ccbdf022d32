#pragma once
#include <cstddef>
#include <memory>
#include <string>

#include "matrix/backend.h"

// All that a tool knows of libhearken-cuda.so.
namespace hearken {

struct GpuCard {
  std::string name;
  int capability = 0;  // 86 for 8.6.
  std::string uuid = {};

  bool has_tf32_and_bf16() const { return capability >= 80; }
};

// A cudaError_t, and the runtime's words for it.
struct GpuStatus {
  int code = 0;
  std::string text;
  bool ok() const { return code == 0; }
};

// Devices are numbered as the runtime numbers them, after CUDA_VISIBLE_DEVICES.
class CudaModule {
 public:
  virtual ~CudaModule() = default;

  virtual std::string DescribeLibraries() = 0;  // As in "runtime 13.0, cuBLAS 13.1.0".
  virtual GpuStatus CountDevices(int& count) = 0;
  virtual GpuStatus Identify(int device, GpuCard& card) = 0;
  // These two make a context on the device, which takes some of its memory until Release.
  virtual GpuStatus MeasureFreeMemory(int device, size_t& bytes) = 0;
  virtual GpuStatus RunProbeKernel(int device) = 0;
  virtual void Release(int device) = 0;

  virtual std::unique_ptr<Backend> MakeBackend(int device, Precision precision,
                                               const std::string& description) = 0;
};

}  // namespace hearken

// The module's entry points. The second may be called only if the first gives BuildVersion().
extern "C" const char* HearkenCudaVersion();
extern "C" hearken::CudaModule* HearkenCudaModule();
