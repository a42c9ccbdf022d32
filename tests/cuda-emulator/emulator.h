#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <set>
#include <string_view>

// How tests steer and watch the emulated GPUs. One host thread at a time may use the emulator.
// A tool is steered by its environment:
//
//   EMULATED_GPUS          how many there are
//   EMULATED_MEMORY_FILE   a file that, while it exists, has each one's bytes in place of 4 GiB
//   EMULATED_FAULT         what a batched product does on GPU 0: wrong, wrong-rounded (only in
//                          TF32), unsteady, illegal-access, crash or hang
//   EMULATED_NCCL_FAULT    what rank 1 does as NCCL starts: fail or vanish
namespace hearken::emulator {

// Of blocks, of warps and of lanes. While the host waits for one stream, the others stand still
// (forward), finish first (reverse), or do either (shuffled).
enum class Order { kForward, kReverse, kShuffled };

// A __syncthreads or __syncwarp in the source.
struct Barrier {
  std::string_view file;
  int line = 0;
  bool whole_block = false;
  bool operator==(const Barrier&) const = default;
  bool operator<(const Barrier& other) const {
    return file != other.file ? file < other.file : line < other.line;
  }
};

struct Settings {
  Order order = Order::kShuffled;
  std::minstd_rand random{1};
  size_t memory_bytes = size_t{4} << 30;
  // One allocation fails after this many more have been tried, and that resets it.
  std::optional<int> allocations_before_failure;
  int multiprocessors = 132;
  // Its first block does nothing.
  const void* broken_kernel = nullptr;
  // As after an illegal access: no more work runs, and every call fails.
  bool is_ruined = false;
  // What cuBLAS's products return, if not 0.
  int blas_status = 0;
  // Threads pass it as if it had been deleted.
  std::optional<Barrier> removed_barrier;
};

struct Counters {
  int64_t launches = 0;
  int64_t kernels_finished = 0;
  int64_t products = 0;
  int64_t copies = 0;       // With cudaMemset.
  int64_t allocations = 0;  // With frees.
  int64_t failed_allocations = 0;
  int64_t waits = 0;  // Calls at which the host found work unfinished and blocked.
  size_t pinned_bytes_uploaded = 0;
  size_t pageable_bytes_uploaded = 0;
  size_t bytes_downloaded = 0;
  std::set<Barrier> barriers;
  std::set<const void*> kernels;
  size_t most_blocks = 0;  // Of one launch.
};

extern Settings settings;
extern Counters counters;

size_t DeviceBytesInUse();

enum class Sanitizer { kNone, kAddress, kThread };
Sanitizer ActiveSanitizer();

}  // namespace hearken::emulator
