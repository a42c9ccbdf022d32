#include "matrix/cuda/queue.h"

#include <algorithm>
#include <cstring>

#include "matrix/cuda/launch.h"

namespace hearken::cuda {
namespace {

template <typename View>
bool IsContiguous(const View& view) {
  return view.rows() == 1 || view.stride() == view.cols();
}

}  // namespace

Queue::Queue(int slots, size_t slot_bytes)
    : stream_(MakeStream()), slot_bytes_(slot_bytes), ring_(AllocatePinned(slots * slot_bytes)) {
  slot_copied_.resize(slots);
  std::ranges::generate(slot_copied_, MakeEvent);
}

Queue::~Queue() { cudaStreamSynchronize(stream()); }

void Queue::Wait() { Check(cudaStreamSynchronize(stream()), "finishing its work"); }

template <typename Action>
void Queue::WithSlot(const Action& fill_and_copy) {
  cudaEvent_t copied = slot_copied_[next_slot_].get();
  Check(cudaEventSynchronize(copied), "uploading");
  Check(fill_and_copy(ring_.get() + next_slot_ * slot_bytes_), "uploading");
  Check(cudaEventRecord(copied, stream()), "uploading");
  next_slot_ = (next_slot_ + 1) % slot_copied_.size();
}

void Queue::Upload(std::span<const std::byte> source, void* target) {
  for (size_t done = 0; done < source.size(); done += slot_bytes_) {
    WithSlot([&](std::byte* slot) {
      const size_t bytes = std::min(slot_bytes_, source.size() - done);
      std::memcpy(slot, source.data() + done, bytes);
      return cudaMemcpyAsync(static_cast<std::byte*>(target) + done, slot, bytes,
                             cudaMemcpyHostToDevice, stream());
    });
  }
}

void Queue::Upload(ConstMatrixView source, DeviceView target) {
  const size_t row_bytes = source.cols() * sizeof(float);
  if (IsContiguous(source) && IsContiguous(target)) {
    Upload(std::as_bytes(std::span(source.data(), source.size())), target.data());
  } else if (row_bytes > slot_bytes_) {
    for (int row = 0; row < source.rows(); ++row) Upload(source.Rows(row, 1), target.Rows(row, 1));
  } else {
    for (int first = 0, rows = 0; first < source.rows(); first += rows) {
      rows = std::min(static_cast<int>(slot_bytes_ / row_bytes), source.rows() - first);
      WithSlot([&](std::byte* slot) {
        for (int row = 0; row < rows; ++row) {
          std::memcpy(slot + row * row_bytes, source.Row(first + row).data(), row_bytes);
        }
        return cudaMemcpy2DAsync(target.Rows(first, rows).data(), target.stride() * sizeof(float),
                                 slot, row_bytes, row_bytes, rows, cudaMemcpyHostToDevice,
                                 stream());
      });
    }
  }
}

void Queue::Download(const void* source, std::span<std::byte> target) {
  Check(cudaMemcpyAsync(target.data(), source, target.size(), cudaMemcpyDeviceToHost, stream()),
        "downloading");
  Wait();
}

void Queue::Download(ConstDeviceView source, MatrixView target) {
  if (IsContiguous(source) && IsContiguous(target)) {
    Download(source.data(), std::as_writable_bytes(std::span(target.data(), target.size())));
    return;
  }
  Check(cudaMemcpy2DAsync(target.data(), target.stride() * sizeof(float), source.data(),
                          source.stride() * sizeof(float), source.cols() * sizeof(float),
                          source.rows(), cudaMemcpyDeviceToHost, stream()),
        "downloading");
  Wait();
}

}  // namespace hearken::cuda
