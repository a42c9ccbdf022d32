#include "matrix/device-buffer.h"

#include <limits>
#include <utility>

namespace hearken {

DeviceBuffer::DeviceBuffer(DeviceBuffer&& other) noexcept
    : backend_(other.backend_),
      view_(std::exchange(other.view_, {})),
      capacity_(std::exchange(other.capacity_, 0)) {}

void DeviceBuffer::Swap(DeviceBuffer& other) noexcept {
  std::swap(backend_, other.backend_);
  std::swap(view_, other.view_);
  std::swap(capacity_, other.capacity_);
}

void DeviceBuffer::Release() noexcept {
  if (capacity_ > 0) backend_->Return(view_.data(), capacity_);
  view_ = {};
  capacity_ = 0;
}

DeviceView DeviceBuffer::Resize(int rows, size_t cols) {
  HEARKEN_CHECK(rows >= 0);
  if (cols > static_cast<size_t>(std::numeric_limits<int>::max())) {
    throw Error("a layer needs an array of {} values, more than 2^31; use smaller layers", cols);
  }
  const size_t count = rows * cols;
  float* data = view_.data();
  if (count > capacity_) {
    // Batches sorted by length each need a little more, and a GPU stalls for each allocation. The
    // extra fits in SpareMemory's margin, which a cap does not have.
    const size_t extra = capacity_ > 0 && !backend_->has_memory_limit() ? count / 16 : 0;
    Release();
    data = backend_->Acquire(count + extra);
    capacity_ = count + extra;
  }
  view_ = DeviceView(data, rows, static_cast<int>(cols));
  return view_;
}

DeviceView DeviceBuffer::Zeros(int rows, size_t cols) {
  backend_->Fill(Resize(rows, cols), 0);
  return view_;
}

DeviceView DeviceBuffer::Assign(ConstMatrixView values) {
  backend_->Upload(values, Resize(values.rows(), values.cols()));
  return view_;
}

DeviceView DeviceBuffer::Assign(std::span<const float> values) {
  Resize(1, values.size());
  backend_->Upload({values.data(), 1, view_.cols()}, view_);
  return view_;
}

std::vector<float> DeviceBuffer::ToVector() const {
  std::vector<float> values(view_.size());
  backend_->Download(view_, {values.data(), view_.rows(), view_.cols()});
  return values;
}

Matrix Download(Backend& backend, ConstDeviceView source) {
  Matrix matrix(source.rows(), source.cols());
  backend.Download(source, matrix);
  return matrix;
}

}  // namespace hearken
