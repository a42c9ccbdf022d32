#pragma once
#include <cuda_runtime_api.h>

#include <cstddef>

#include "matrix/op-settings.h"

namespace hearken::cuda {

// A device view as kernels take it.
template <typename T>
struct BasicDeviceMatrix {
  T* data = nullptr;
  int rows = 0;
  int cols = 0;
  ptrdiff_t stride = 0;

  HEARKEN_HOST_DEVICE T* Row(ptrdiff_t row) const { return data + row * stride; }
  HEARKEN_HOST_DEVICE size_t size() const { return static_cast<size_t>(rows) * cols; }
};

using DeviceMatrix = BasicDeviceMatrix<float>;
using ConstDeviceMatrix = BasicDeviceMatrix<const float>;

template <typename View>
DeviceMatrix Writable(const View& view) {
  return {view.empty() ? nullptr : view.data(), view.rows(), view.cols(), view.stride()};
}

template <typename View>
ConstDeviceMatrix Readable(const View& view) {
  return {view.empty() ? nullptr : view.data(), view.rows(), view.cols(), view.stride()};
}

// The number of parts of the given size that cover `count` things.
HEARKEN_HOST_DEVICE constexpr unsigned CountParts(size_t count, size_t part) {
  return static_cast<unsigned>((count + part - 1) / part);
}

}  // namespace hearken::cuda
