// Device memory and pinned host memory.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <memory>
#include <span>
#include <utility>

#include "internals.h"

namespace hearken::emulator {
namespace {

size_t RoundUp(size_t count, size_t unit) { return (count + unit - 1) / unit * unit; }

// A mapping of its own, between two closed pages. The data lies as near the end as cudaMalloc's
// alignment allows, and the margins hold a pattern that no other allocation has.
class Allocation {
 public:
  explicit Allocation(size_t bytes) : bytes_(bytes), open_bytes_(RoundUp(bytes, page_)) {
    constexpr size_t kAlignment = 256;
    // Larger ones are for testing indices, and must cost only the pages that they touch.
    constexpr size_t kMostFilled = size_t{1} << 30;
    void* mapping = mmap(nullptr, open_bytes_ + 2 * page_, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) Fault("cannot map {} bytes", bytes);
    pages_ = static_cast<uint8_t*>(mapping) + page_;
    data_ = pages_ + open_bytes_ - RoundUp(bytes, kAlignment);
    Open(true);
    if (bytes <= kMostFilled) {
      std::fill_n(reinterpret_cast<uint32_t*>(data_), (bytes + 3) / 4, kUndefined);
    }
    for (const std::span<uint8_t> margin : Margins()) {
      std::ranges::fill(margin, pattern_);
      if (__asan_poison_memory_region) __asan_poison_memory_region(margin.data(), margin.size());
    }
    Open(false);
  }

  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;

  ~Allocation() {
    Open(true);
    for (const std::span<uint8_t> margin : Margins()) {
      if (__asan_unpoison_memory_region)
        __asan_unpoison_memory_region(margin.data(), margin.size());
      if (std::ranges::count(margin, pattern_) != std::ssize(margin)) {
        Fault("something wrote outside an allocation of {} bytes", bytes_);
      }
    }
    munmap(pages_ - page_, open_bytes_ + 2 * page_);
  }

  uint8_t* data() const { return data_; }
  size_t size() const { return bytes_; }
  int device() const { return device_; }

  void Open(bool open) {
    if (std::exchange(is_open_, open) == open) return;
    if (mprotect(pages_, open_bytes_, open ? PROT_READ | PROT_WRITE : PROT_NONE) != 0) {
      Fault("cannot protect {} bytes", bytes_);
    }
  }

 private:
  static uint8_t NextPattern() {
    static unsigned count = 0;
    return 1 + count++ % 251;
  }

  std::array<std::span<uint8_t>, 2> Margins() const {
    return {std::span(pages_, data_), std::span(data_ + bytes_, pages_ + open_bytes_)};
  }

  bool is_open_ = false;
  int device_ = CurrentDevice();
  size_t page_ = sysconf(_SC_PAGESIZE);
  size_t bytes_;
  size_t open_bytes_;
  uint8_t pattern_ = NextPattern();
  uint8_t* pages_;
  uint8_t* data_;
};

struct PinnedBlock {
  explicit PinnedBlock(size_t bytes) : memory(new uint8_t[bytes]), bytes(bytes) {}
  size_t size() const { return bytes; }
  std::unique_ptr<uint8_t[]> memory;
  size_t bytes;
};

std::map<const void*, std::unique_ptr<Allocation>> allocations;
std::map<const void*, std::unique_ptr<PinnedBlock>> pinned_blocks;

template <typename Blocks>
bool Holds(const Blocks& blocks, const void* start, size_t bytes) {
  auto found = blocks.upper_bound(start);
  if (found == blocks.begin()) return false;
  --found;
  const size_t offset =
      reinterpret_cast<uintptr_t>(start) - reinterpret_cast<uintptr_t>(found->first);
  return offset + bytes <= found->second->size();
}

// Both kinds of memory are freed only once the whole device is idle.
template <typename Blocks>
cudaError_t Free(Blocks& blocks, void* memory) {
  if (memory == nullptr) return cudaSuccess;
  ++counters.allocations;
  FinishAllStreams();
  if (blocks.erase(memory) == 0) Fault("{} was freed, but is not allocated", memory);
  return cudaSuccess;
}

size_t TotalBytes() {
  size_t bytes = 0;
  const std::string path(Variable("EMULATED_MEMORY_FILE"));
  return !path.empty() && std::ifstream(path) >> bytes ? bytes : settings.memory_bytes;
}

size_t FreeBytes() {
  const size_t total = TotalBytes();
  return total - std::min(total, DeviceBytesInUse());
}

}  // namespace

size_t DeviceBytesInUse() {
  size_t bytes = 0;
  for (const auto& [start, allocation] : allocations) {
    if (allocation->device() == CurrentDevice()) bytes += allocation->size();
  }
  return bytes;
}

bool AllocationFails(size_t device_bytes) {
  ++counters.allocations;
  std::optional<int>& left = settings.allocations_before_failure;
  if (left && (*left)-- == 0) {
    left.reset();
  } else if (device_bytes <= FreeBytes()) {
    return false;
  }
  ++counters.failed_allocations;
  return true;
}

void RequireDeviceMemory(const void* start, size_t bytes, const char* role) {
  if (!Holds(allocations, start, bytes))
    Fault("{} is not within device memory ({} bytes at {})", role, bytes, start);
  const int device = std::prev(allocations.upper_bound(start))->second->device();
  if (device != CurrentDevice())
    Fault("{} is on GPU {}, but GPU {} is current", role, device, CurrentDevice());
}

bool IsPinned(const void* start, size_t bytes) { return Holds(pinned_blocks, start, bytes); }

void OpenDeviceMemory(int device, bool open) {
  // To close the pages of a real model at each wait would take minutes.
  if (!open && DeviceBytesInUse() > size_t{64} << 20) return;
  for (const auto& [start, allocation] : allocations) {
    if (allocation->device() == device) allocation->Open(open);
  }
}

}  // namespace hearken::emulator

using namespace hearken::emulator;

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  *free = FreeBytes();
  *total = TotalBytes();
  return Health();
}

cudaError_t cudaMalloc(void** memory, size_t bytes) {
  if (bytes == 0) Fault("an empty allocation");
  if (settings.is_ruined) return Health();
  if (AllocationFails(bytes)) return Fail(cudaErrorMemoryAllocation);
  auto allocation = std::make_unique<Allocation>(bytes);
  *memory = allocation->data();
  allocations[*memory] = std::move(allocation);
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** memory, size_t bytes) {
  if (AllocationFails()) return Fail(cudaErrorMemoryAllocation);
  auto block = std::make_unique<PinnedBlock>(bytes);
  *memory = block->memory.get();
  pinned_blocks[*memory] = std::move(block);
  return cudaSuccess;
}

cudaError_t cudaFree(void* memory) { return Free(allocations, memory); }
cudaError_t cudaFreeHost(void* memory) { return Free(pinned_blocks, memory); }
