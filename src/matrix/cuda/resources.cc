#include "matrix/cuda/resources.h"

#include "base/host-memory.h"
#include "matrix/backend.h"
#include "matrix/cuda/launch.h"

namespace hearken::cuda {

void Check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Otherwise the next launch would report it again.
  if (status == cudaErrorMemoryAllocation) {
    throw OutOfMemory("the GPU ran out of memory while {}", action);
  }
  throw Error(
      "the GPU failed while {}, or in work queued before: {} (CUDA error {}); check the card with "
      "nvidia-smi and `hearken doctor`, or use --use-gpu=no",
      action, cudaGetErrorString(status), static_cast<int>(status));
}

void SelectDevice(int device) { Check(cudaSetDevice(device), "being selected"); }

Stream MakeStream() {
  cudaStream_t stream = nullptr;
  Check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return Stream(stream);
}

Event MakeEvent() {
  cudaEvent_t event = nullptr;
  Check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
  return Event(event);
}

PinnedMemory AllocatePinned(size_t bytes) {
  void* memory = nullptr;
  Check(cudaMallocHost(&memory, bytes), "pinning host memory for uploads");
  return PinnedMemory(static_cast<std::byte*>(memory));
}

DeviceMemory AllocateDevice(size_t bytes) {
  HEARKEN_CHECK(bytes > 0);
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw OutOfMemory(
        "the GPU cannot allocate {}, with {} free; stop other jobs on it, or use a smaller network",
        FormatBytes(bytes), FormatBytes(FreeDeviceBytes()));
  }
  Check(status, "allocating memory");
  return DeviceMemory(static_cast<std::byte*>(memory));
}

size_t FreeDeviceBytes() {
  size_t free = 0;
  size_t total = 0;
  Check(cudaMemGetInfo(&free, &total), "measuring its free memory");
  return free;
}

std::byte* Scratch::Get(size_t bytes) {
  if (bytes > capacity_) {
    Release();
    memory_ = AllocateDevice(bytes);
    capacity_ = bytes;
  }
  return memory_.get();
}

void Scratch::Release() {
  memory_.reset();  // cudaFree waits for the kernels that use it.
  capacity_ = 0;
}

}  // namespace hearken::cuda
