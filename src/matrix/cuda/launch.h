#pragma once
#include <cuda_runtime_api.h>

#include <cstddef>

// All that differs between nvcc and tests/cuda-emulator, which has its own cuda_runtime_api.h.
namespace hearken::cuda {

// Unless `status` is success, throws OutOfMemory or an Error that names `action`.
void Check(cudaError_t status, const char* action);

#if defined(__CUDACC__) || defined(HEARKEN_CUDA_EMULATOR)

struct LaunchShape {
  dim3 grid;
  dim3 block;
  size_t shared_bytes = 0;
};

// Queues a kernel, and returns the runtime's verdict on the launch.
template <typename... Parameters, typename... Args>
cudaError_t TryLaunch(void (*kernel)(Parameters...), const LaunchShape& shape, cudaStream_t stream,
                      const Args&... args) {
#ifdef __CUDACC__
  kernel<<<shape.grid, shape.block, shape.shared_bytes, stream>>>(args...);
#else
  emulator::QueueKernel(reinterpret_cast<const void*>(kernel), shape.grid, shape.block,
                        shape.shared_bytes, stream, [=] { kernel(args...); });
#endif
  return cudaGetLastError();
}

template <typename... Parameters, typename... Args>
void Launch(const char* action, void (*kernel)(Parameters...), const LaunchShape& shape,
            cudaStream_t stream, const Args&... args) {
  Check(TryLaunch(kernel, shape, stream, args...), action);
}

// The block's LaunchShape::shared_bytes. Kernels declare no shared memory of their own.
template <typename T>
__device__ T* SharedMemory() {
#ifdef __CUDACC__
  extern __shared__ float4 shared_memory[];
  return reinterpret_cast<T*>(shared_memory);
#else
  return static_cast<T*>(emulator::shared_memory);
#endif
}

#endif

}  // namespace hearken::cuda
