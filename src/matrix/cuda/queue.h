#pragma once
#include <span>
#include <vector>

#include "matrix/cuda/resources.h"
#include "matrix/ops.h"

namespace hearken::cuda {

// A stream, and its copies to and from the host. Uploads go through a ring of pinned slots, so the
// caller's memory is free at once, and the host waits only when it is a whole ring ahead.
class Queue {
 public:
  Queue(int slots, size_t slot_bytes);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  cudaStream_t stream() const { return stream_.get(); }
  void Wait();

  void Upload(std::span<const std::byte> source, void* target);
  void Upload(ConstMatrixView source, DeviceView target);

  // These wait for the stream.
  void Download(const void* source, std::span<std::byte> target);
  void Download(ConstDeviceView source, MatrixView target);

 private:
  // Calls `fill_and_copy` with the next slot, once the device has read its old contents.
  template <typename Action>
  void WithSlot(const Action& fill_and_copy);

  Stream stream_;
  size_t slot_bytes_;
  PinnedMemory ring_;
  std::vector<Event> slot_copied_;
  size_t next_slot_ = 0;
};

}  // namespace hearken::cuda
