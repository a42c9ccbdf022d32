// The device, its streams, and the work that goes into them. A stream runs only when the host waits
// for it, so a missing wait gives wrong numbers every time.
#include <algorithm>
#include <chrono>
#include <climits>
#include <deque>
#include <list>
#include <thread>
#include <utility>
#include <vector>

#include "internals.h"

struct CUstream_st {
  uint64_t queued() const { return finished + waiting.size(); }

  struct Work {
    std::function<void()> run;
    std::function<bool()> is_ready;
  };

  std::deque<Work> waiting;
  uint64_t finished = 0;
};

struct CUevent_st {
  cudaStream_t stream = nullptr;
  uint64_t position = 0;
};

namespace hearken::emulator {

Settings settings;
Counters counters;

namespace {

cudaError_t last_error = cudaSuccess;
// The first is the default stream. None is erased, since an event may outlive its stream.
std::list<CUstream_st> streams(1);

CUstream_st& Resolve(cudaStream_t stream) { return stream == nullptr ? streams.front() : *stream; }

// False if the stream is held up before that position.
bool TryAdvance(CUstream_st& stream, uint64_t position) {
  for (; stream.finished < position; ++stream.finished) {
    const CUstream_st::Work& work = stream.waiting.front();
    if (work.is_ready && !work.is_ready()) return false;
    work.run();
    stream.waiting.pop_front();
  }
  return true;
}

void Advance(CUstream_st& stream, uint64_t position) {
  while (!TryAdvance(stream, position)) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

cudaError_t WaitFor(CUstream_st& stream, uint64_t position) {
  if (stream.finished >= position) return cudaSuccess;
  ++counters.waits;
  OpenDeviceMemory(true);
  for (CUstream_st& other : streams) {
    if (&other == &stream || other.waiting.empty() || settings.order == Order::kForward) continue;
    if (settings.order == Order::kReverse || settings.random() % 2 == 0) {
      TryAdvance(other, other.queued());
    }
  }
  Advance(stream, position);
  OpenDeviceMemory(false);
  return cudaSuccess;
}

cudaError_t CheckDevice(int device) {
  return device == 0 ? cudaSuccess : Fail(cudaErrorInvalidDevice);
}

bool Fits(dim3 shape, dim3 most) {
  return shape.x > 0 && shape.y > 0 && shape.z > 0 && shape.x <= most.x && shape.y <= most.y &&
         shape.z <= most.z;
}

void CopyRows(void* target, size_t target_pitch, const void* source, size_t source_pitch,
              size_t row_bytes, size_t rows) {
  for (size_t row = 0; row < rows; ++row) {
    std::memcpy(static_cast<char*>(target) + row * target_pitch,
                static_cast<const char*>(source) + row * source_pitch, row_bytes);
  }
}

cudaError_t QueueCopy(void* target, size_t target_pitch, const void* source, size_t source_pitch,
                      size_t row_bytes, size_t rows, cudaMemcpyKind kind, cudaStream_t stream) {
  const size_t bytes = rows * row_bytes;
  if (bytes == 0) Fault("an empty copy");
  const auto extent = [&](size_t pitch) { return (rows - 1) * pitch + row_bytes; };
  ++counters.copies;
  if (kind != cudaMemcpyHostToDevice) {
    RequireDeviceMemory(source, extent(source_pitch), "the source of a copy");
  }
  if (kind != cudaMemcpyDeviceToHost) {
    RequireDeviceMemory(target, extent(target_pitch), "the target of a copy");
  } else {
    counters.bytes_downloaded += bytes;
  }
  if (kind == cudaMemcpyHostToDevice && !IsPinned(source, extent(source_pitch))) {
    // The runtime reads pageable memory before it returns, and pinned memory only in its turn.
    counters.pageable_bytes_uploaded += bytes;
    std::vector<char> staged(bytes);
    CopyRows(staged.data(), row_bytes, source, source_pitch, row_bytes, rows);
    Enqueue(stream, [=, staged = std::move(staged)] {
      CopyRows(target, target_pitch, staged.data(), row_bytes, row_bytes, rows);
    });
    return cudaSuccess;
  }
  if (kind == cudaMemcpyHostToDevice) counters.pinned_bytes_uploaded += bytes;
  Enqueue(stream, [=] { CopyRows(target, target_pitch, source, source_pitch, row_bytes, rows); });
  return cudaSuccess;
}

}  // namespace

cudaError_t Fail(cudaError_t error) { return last_error = error; }

void Enqueue(cudaStream_t stream, std::function<void()> work, std::function<bool()> is_ready) {
  Resolve(stream).waiting.push_back({std::move(work), std::move(is_ready)});
}

void FinishAllStreams() {
  for (CUstream_st& stream : streams) WaitFor(stream, stream.queued());
}

// The limits are those that every card from capability 5.0 to 12.1 meets without being asked.
void QueueKernel(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream,
                 std::function<void()> thread) {
  if (!Fits(grid, {INT_MAX, 65535, 65535}) || !Fits(block, {1024, 1024, 64}) ||
      block.x * block.y * block.z > 1024) {
    Fail(cudaErrorInvalidConfiguration);
  } else if (shared_bytes > 48 << 10) {
    Fail(cudaErrorInvalidValue);
  } else {
    ++counters.launches;
    Enqueue(stream, [=, thread = std::move(thread)] {
      RunGrid(grid, block, shared_bytes, thread);
      ++counters.kernels_finished;
    });
  }
}

}  // namespace hearken::emulator

using namespace hearken::emulator;

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaSuccess:
      return "no error";
    case cudaErrorInvalidValue:
      return "invalid argument";
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorInvalidConfiguration:
      return "invalid configuration argument";
    case cudaErrorInvalidDevice:
      return "invalid device ordinal";
    default:
      return "unspecified launch failure";
  }
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = {"CPU emulation", 8, 0};
  return CheckDevice(device);
}

cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) { return CheckDevice(device); }

cudaError_t cudaDeviceReset() {
  if (DeviceBytesInUse() > 0) Fault("the device was reset with memory in use");
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  if (flags != cudaStreamNonBlocking) Fault("only non-blocking streams are emulated");
  *stream = &streams.emplace_back();
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return WaitFor(Resolve(stream), Resolve(stream).queued());
}

// Not a failure, so cudaGetLastError does not repeat it.
cudaError_t cudaStreamQuery(cudaStream_t stream) {
  OpenDeviceMemory(true);
  const bool finished = TryAdvance(Resolve(stream), Resolve(stream).queued());
  OpenDeviceMemory(false);
  return finished ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  Enqueue(stream, [recorded = *event] { Advance(Resolve(recorded.stream), recorded.position); });
  return cudaSuccess;
}

// Its work still runs, whenever something waits for the whole device.
cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
  *event = new CUevent_st;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  *event = {stream, Resolve(stream).queued()};
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return WaitFor(Resolve(event->stream), event->position);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* target, int value, size_t bytes, cudaStream_t stream) {
  RequireDeviceMemory(target, bytes, "the target of cudaMemset");
  ++counters.copies;
  Enqueue(stream, [=] { std::memset(target, value, bytes); });
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void* target, const void* source, size_t bytes, cudaMemcpyKind kind) {
  cudaMemcpyAsync(target, source, bytes, kind, nullptr);
  return cudaStreamSynchronize(nullptr);
}

cudaError_t cudaMemcpyAsync(void* target, const void* source, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return QueueCopy(target, bytes, source, bytes, bytes, 1, kind, stream);
}

cudaError_t cudaMemcpy2DAsync(void* target, size_t target_pitch, const void* source,
                              size_t source_pitch, size_t row_bytes, size_t rows,
                              cudaMemcpyKind kind, cudaStream_t stream) {
  const auto [least, most] = std::minmax(target_pitch, source_pitch);
  if (least < row_bytes || most > INT_MAX) return Fail(cudaErrorInvalidValue);
  return QueueCopy(target, target_pitch, source, source_pitch, row_bytes, rows, kind, stream);
}
