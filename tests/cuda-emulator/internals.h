#pragma once
#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <functional>

#include "cuda_runtime_api.h"
#include "emulator.h"

// The emulator itself is compiled without sanitizers, and finds at run time whether one is there.
extern "C" {
[[gnu::weak]] void __asan_poison_memory_region(const volatile void* start, size_t bytes);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* start, size_t bytes);
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** frames, const void* stack, size_t bytes);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* frames, const void** stack, size_t* bytes);
[[gnu::weak]] void* __tsan_get_current_fiber();
[[gnu::weak]] void* __tsan_create_fiber(unsigned flags);
[[gnu::weak]] void __tsan_switch_to_fiber(void* fiber, unsigned flags);
[[gnu::weak]] void __tsan_acquire(void* address);
[[gnu::weak]] void __tsan_release(void* address);
}

namespace hearken::emulator {

// Reads as NaN in a float and in a double, and as a wild index.
constexpr uint32_t kUndefined = 0x7FF5DEAD;

// For what a GPU would let pass with undefined results, and what we have promised never to do.
template <typename... Args>
[[noreturn]] void Fault(fmt::format_string<Args...> format, Args&&... args) {
  fmt::print(stderr, "CUDA emulator: {}\n", fmt::format(format, std::forward<Args>(args)...));
  std::abort();
}

// runtime.cc

// Empty if it is not set.
std::string_view Variable(const char* name);
int CurrentDevice();
int DeviceOf(cudaStream_t stream);
// The error that every call gives once the context is ruined, or else success.
cudaError_t Health();
// Keeps the error for cudaGetLastError.
cudaError_t Fail(cudaError_t error);
// Work that depends on another process holds up its stream until `is_ready`.
void Enqueue(cudaStream_t stream, std::function<void()> work, std::function<bool()> is_ready = {});
void FinishAllStreams();

// memory.cc

// Counts an attempt to allocate, and gives the settings' verdict on it.
bool AllocationFails(size_t device_bytes = 0);
// Faults unless the bytes lie in one allocation of the current device.
void RequireDeviceMemory(const void* start, size_t bytes, const char* role);
bool IsPinned(const void* start, size_t bytes);
// A device's memory is open only while its queued work runs.
void OpenDeviceMemory(int device, bool open);

// threads.cc

void RunGrid(dim3 grid, dim3 block, size_t shared_bytes, const std::function<void()>& thread,
             bool skips_first_block);

}  // namespace hearken::emulator
