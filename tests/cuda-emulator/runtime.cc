// The device, its streams, and the work that goes into them. A stream runs only when the host waits
// for it, so a missing wait gives wrong numbers every time.
#include <algorithm>
#include <chrono>
#include <climits>
#include <deque>
#include <list>
#include <map>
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

  int device = 0;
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

thread_local cudaError_t last_error = cudaSuccess;
thread_local int current_device = 0;

int CountDevices() {
  return Variable("EMULATED_GPUS").empty() ? 1 : std::stoi(std::string(Variable("EMULATED_GPUS")));
}

// None is erased, since an event may outlive its stream.
std::list<CUstream_st> streams;
std::map<int, cudaStream_t> default_streams;

cudaStream_t NewStream() {
  streams.emplace_back().device = current_device;
  return &streams.back();
}

CUstream_st& Resolve(cudaStream_t stream) {
  if (stream != nullptr) return *stream;
  cudaStream_t& own = default_streams[current_device];
  if (own == nullptr) own = NewStream();
  return *own;
}

// False if the stream is held up before that position.
bool TryAdvance(CUstream_st& stream, uint64_t position) {
  for (; stream.finished < position; ++stream.finished) {
    const CUstream_st::Work& work = stream.waiting.front();
    if (!settings.is_ruined) {
      if (work.is_ready && !work.is_ready()) return false;
      work.run();
    }
    stream.waiting.pop_front();
  }
  return true;
}

void Advance(CUstream_st& stream, uint64_t position) {
  while (!TryAdvance(stream, position)) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

cudaError_t WaitFor(CUstream_st& stream, uint64_t position) {
  if (stream.finished >= position) return Health();
  ++counters.waits;
  OpenDeviceMemory(stream.device, true);
  for (CUstream_st& other : streams) {
    if (&other == &stream || other.device != stream.device || other.waiting.empty() ||
        settings.order == Order::kForward)
      continue;
    if (settings.order == Order::kReverse || settings.random() % 2 == 0) {
      TryAdvance(other, other.queued());
    }
  }
  Advance(stream, position);
  OpenDeviceMemory(stream.device, false);
  return Health();
}

cudaError_t CheckDevice(int device) {
  return device >= 0 && device < CountDevices() ? cudaSuccess : Fail(cudaErrorInvalidDevice);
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
  if (settings.is_ruined) return Health();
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

std::string_view Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

int CurrentDevice() { return current_device; }
int DeviceOf(cudaStream_t stream) { return Resolve(stream).device; }
cudaError_t Health() { return settings.is_ruined ? Fail(cudaErrorIllegalAddress) : cudaSuccess; }
cudaError_t Fail(cudaError_t error) { return last_error = error; }

void Enqueue(cudaStream_t stream, std::function<void()> work, std::function<bool()> is_ready) {
  Resolve(stream).waiting.push_back({std::move(work), std::move(is_ready)});
}

void FinishAllStreams() {
  for (CUstream_st& stream : streams) WaitFor(stream, stream.queued());
}

// The limits are those that every card from capability 5.0 to 12.1 meets without being asked.
void QueueKernel(const void* kernel, dim3 grid, dim3 block, size_t shared_bytes,
                 cudaStream_t stream, std::function<void()> thread) {
  if (!Fits(grid, {INT_MAX, 65535, 65535}) || !Fits(block, {1024, 1024, 64}) ||
      block.x * block.y * block.z > 1024) {
    Fail(cudaErrorInvalidConfiguration);
  } else if (shared_bytes > 48 << 10) {
    Fail(cudaErrorInvalidValue);
  } else if (DeviceOf(stream) != current_device) {
    Fail(cudaErrorInvalidResourceHandle);
  } else {
    ++counters.launches;
    counters.kernels.insert(kernel);
    counters.most_blocks = std::max(counters.most_blocks, size_t{grid.x} * grid.y * grid.z);
    Enqueue(stream, [=, thread = std::move(thread)] {
      RunGrid(grid, block, shared_bytes, thread, kernel == settings.broken_kernel);
      ++counters.kernels_finished;
    });
  }
}

}  // namespace hearken::emulator

using namespace hearken::emulator;

cudaError_t cudaGetLastError() {
  Health();
  return std::exchange(last_error, cudaSuccess);
}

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
    case cudaErrorIllegalAddress:
      return "an illegal memory access was encountered";
    default:
      return "unspecified launch failure";
  }
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = CountDevices();
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = {"CPU emulation", {{static_cast<char>(device)}}, 8, 0};
  return CheckDevice(device);
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  *version = 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr, int device) {
  *value = settings.multiprocessors;
  return CheckDevice(device);
}

cudaError_t cudaGetDevice(int* device) {
  *device = current_device;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  const cudaError_t status = CheckDevice(device);
  if (status == cudaSuccess) current_device = device;
  return status;
}

cudaError_t cudaDeviceReset() {
  if (DeviceBytesInUse() > 0) Fault("the device was reset with memory in use");
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  if (flags != cudaStreamNonBlocking) Fault("only non-blocking streams are emulated");
  *stream = NewStream();
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return WaitFor(Resolve(stream), Resolve(stream).queued());
}

// Not a failure, so cudaGetLastError does not repeat it.
cudaError_t cudaStreamQuery(cudaStream_t stream) {
  OpenDeviceMemory(DeviceOf(stream), true);
  const bool finished = TryAdvance(Resolve(stream), Resolve(stream).queued());
  OpenDeviceMemory(DeviceOf(stream), false);
  return finished ? Health() : cudaErrorNotReady;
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
