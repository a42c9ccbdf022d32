#pragma once
#include <cstddef>
#include <span>
#include <vector>

#include "matrix/backend.h"

namespace hearken {

// A matrix in a backend's memory. The backend must outlive it. It keeps its memory when it
// shrinks, so that a buffer reused for each batch soon stops allocating.
class DeviceBuffer {
 public:
  explicit DeviceBuffer(Backend& backend) : backend_(&backend) {}
  DeviceBuffer(DeviceBuffer&& other) noexcept;
  DeviceBuffer& operator=(DeviceBuffer&&) = delete;
  ~DeviceBuffer() { Release(); }

  // The values are then undefined.
  DeviceView Resize(int rows, size_t cols);
  DeviceView Zeros(int rows, size_t cols);
  DeviceView Assign(ConstMatrixView values);
  // As a single row.
  DeviceView Assign(std::span<const float> values);

  DeviceView view() const { return view_; }
  std::vector<float> ToVector() const;

  void Swap(DeviceBuffer& other) noexcept;

  // Gives the memory back.
  void Release() noexcept;

 private:
  Backend* backend_;
  DeviceView view_;
  size_t capacity_ = 0;
};

Matrix Download(Backend& backend, ConstDeviceView source);

}  // namespace hearken
