#pragma once
#include <cstddef>
#include <utility>

#include "matrix/ops.h"

namespace hearken::cpu {

// Memory that starts on a cache line. Large blocks ask for huge pages, since the products walk
// down columns and would otherwise miss the TLB on every row.
float* AllocateFloats(size_t count);
void FreeFloats(float* data) noexcept;

// Scratch memory that only grows.
class Scratch {
 public:
  Scratch() = default;
  Scratch(Scratch&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), capacity_(std::exchange(other.capacity_, 0)) {}
  Scratch& operator=(Scratch&&) = delete;
  ~Scratch() { FreeFloats(data_); }

  // The values are undefined, and earlier pointers may no longer be valid.
  float* Get(size_t count);
  float* Zeros(size_t count);
  void Release();

 private:
  float* data_ = nullptr;
  size_t capacity_ = 0;
};

// The CPU's device memory is host memory.
template <typename T>
BasicView<T> OnHost(BasicView<T, Memory::kDevice> view) {
  return {view.data(), view.rows(), view.cols(), view.stride()};
}

template <typename T>
constexpr T DivideUp(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <typename T>
constexpr T RoundUp(T value, T multiple) {
  return DivideUp(value, multiple) * multiple;
}

inline constexpr int kLineFloats = 16;  // In a cache line.

}  // namespace hearken::cpu
