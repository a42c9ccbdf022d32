#pragma once
#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <type_traits>

// Owners of what the CUDA runtime hands out.
namespace hearken::cuda {

// A failure to release means that the device is lost, which the next checked call reports.
template <auto kRelease>
struct Releaser {
  template <typename T>
  void operator()(T* handle) const {
    kRelease(handle);
  }
};

template <typename Handle, auto kRelease>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<kRelease>>;

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;
using PinnedMemory = Owned<std::byte*, cudaFreeHost>;
using DeviceMemory = Owned<std::byte*, cudaFree>;

// The runtime keeps a current device for each thread, and any thread may call an op.
void SelectDevice(int device);

Stream MakeStream();
Event MakeEvent();
PinnedMemory AllocatePinned(size_t bytes);
DeviceMemory AllocateDevice(size_t bytes);  // Throws OutOfMemory.

size_t FreeDeviceBytes();

// Device memory that grows to the most that was asked of it.
class Scratch {
 public:
  // The contents are undefined.
  std::byte* Get(size_t bytes);
  void Release();

 private:
  DeviceMemory memory_;
  size_t capacity_ = 0;
};

}  // namespace hearken::cuda
