#include "matrix/cpu/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "matrix/backend.h"

namespace hearken::cpu {

float* AllocateFloats(size_t count) {
  constexpr size_t kHugePage = size_t{2} << 20;
  constexpr size_t kMostFloats = size_t{1} << 46;
  void* data = nullptr;
  if (count <= kMostFloats) {
    const size_t wanted = std::max<size_t>(count, 1) * sizeof(float);
    const size_t alignment = wanted >= kHugePage / 2 ? kHugePage : kLineFloats * sizeof(float);
    const size_t bytes = RoundUp(wanted, alignment);
    data = std::aligned_alloc(alignment, bytes);
    if (data != nullptr && alignment == kHugePage) madvise(data, bytes, MADV_HUGEPAGE);
  }
  if (data == nullptr) {
    throw OutOfMemory(
        "out of memory for a block of {} MiB; use smaller batches or shorter utterances",
        count / ((1 << 20) / sizeof(float)));
  }
  return static_cast<float*>(data);
}

void FreeFloats(float* data) noexcept { std::free(data); }

float* Scratch::Get(size_t count) {
  if (count > capacity_) {
    Release();
    data_ = AllocateFloats(count);
    capacity_ = count;
  }
  return data_;
}

void Scratch::Release() {
  FreeFloats(std::exchange(data_, nullptr));
  capacity_ = 0;
}

float* Scratch::Zeros(size_t count) {
  std::fill_n(Get(count), count, 0.0F);
  return data_;
}

}  // namespace hearken::cpu
