// Runs a grid one block at a time, with a fiber for each thread.
#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "internals.h"

dim3 gridDim, blockDim, blockIdx, threadIdx;

namespace hearken::emulator {

void* shared_memory = nullptr;

namespace {

constexpr unsigned kWarp = 32;
constexpr unsigned kMostWarps = 32;

class Fiber {
 public:
  // The caller's own.
  Fiber() : race_state_(__tsan_get_current_fiber ? __tsan_get_current_fiber() : nullptr) {}

  // `entry` calls Arrive first, and never returns.
  Fiber(void (*entry)(), size_t number)
      : race_state_(__tsan_create_fiber ? __tsan_create_fiber(0) : nullptr),
        // Sizes differ so that the tops of the stacks fall in different cache sets.
        stack_bytes_((256 << 10) + number % 128 * 320),
        start_(std::make_unique<ucontext_t>()) {
    void* stack =
        mmap(nullptr, stack_bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack == MAP_FAILED || getcontext(start_.get()) != 0) Fault("cannot make a fiber");
    stack_ = start_->uc_stack.ss_sp = stack;
    start_->uc_stack.ss_size = stack_bytes_;
    makecontext(start_.get(), entry, 0);
  }

  // Only `next` may switch back.
  // swapcontext would do, but its system call makes the whole emulator several times slower.
  [[gnu::noinline]] void SwitchTo(Fiber& next) {
    constexpr unsigned kOrderNothing = 1;
    if (__sanitizer_start_switch_fiber) {
      __sanitizer_start_switch_fiber(&frames_, next.stack_, next.stack_bytes_);
    }
    if (__tsan_switch_to_fiber) __tsan_switch_to_fiber(next.race_state_, kOrderNothing);
    if (__builtin_setjmp(resume_) == 0) next.Resume();
    Arrive(next);
  }

  void Arrive(Fiber& previous) {
    started_ = true;
    if (__sanitizer_finish_switch_fiber) {
      __sanitizer_finish_switch_fiber(frames_, &previous.stack_, &previous.stack_bytes_);
    }
  }

 private:
  [[gnu::noinline]] void Resume() {
    if (start_ && !started_) setcontext(start_.get());
    __builtin_longjmp(resume_, 1);
  }

  void* resume_[5] = {};
  void* race_state_;
  void* frames_ = nullptr;
  const void* stack_ = nullptr;
  size_t stack_bytes_ = 0;
  std::unique_ptr<ucontext_t> start_;
  bool started_ = false;
};

// Tells TSan that what came before any Leave is ordered before what follows a later Enter.
struct Ordering {
  void Leave() {
    if (__tsan_release) __tsan_release(this);
  }
  void Enter() {
    if (__tsan_acquire) __tsan_acquire(this);
  }
  uint64_t own_address = 0;
};

// Where a thread has stopped.
struct Stop {
  enum Kind { kEnd, kBlockBarrier, kWarpBarrier, kShuffle } kind = kEnd;
  const char* file = "";
  int line = 0;

  bool operator==(const Stop& other) const { return kind == other.kind && line == other.line; }
  std::string Name() const { return kind == kEnd ? "the end" : fmt::format("{}:{}", file, line); }
};

struct Thread {
  Fiber fiber;
  dim3 index;
  Stop stop;
};

// A thread can reach the next meeting before another has left the last, so two places take turns.
template <typename Place>
struct Meetings {
  Place& place() { return places[turn]; }
  void Adjourn() { turn ^= 1; }

  Place places[2] = {};
  int turn = 0;
};

// Never destroyed, as the fibers never end.
std::deque<Thread>& threads = *new std::deque<Thread>;
Meetings<Ordering> block_barriers;
Meetings<Ordering> warp_barriers[kMostWarps];
Meetings<uint64_t[kWarp]> shuffles[kMostWarps];
Ordering block_start;
Ordering block_end;

Fiber scheduler;
const std::function<void()>* kernel = nullptr;
Thread* current = nullptr;
unsigned current_number = 0;

void Yield(const Stop& stop) {
  current->stop = stop;
  current->fiber.SwitchTo(scheduler);
}

void ThreadMain() {
  current->fiber.Arrive(scheduler);
  while (true) {
    block_start.Enter();
    (*kernel)();
    block_end.Leave();
    Yield({});
  }
}

Barrier BarrierAt(const Stop& stop) {
  return {stop.file, stop.line, stop.kind == Stop::kBlockBarrier};
}

void WaitAtBarrier(Ordering& ordering, const Stop& stop) {
  if (settings.removed_barrier && *settings.removed_barrier == BarrierAt(stop)) return;
  ordering.Leave();
  Yield(stop);
  ordering.Enter();
}

void Arrange(std::span<unsigned> numbers) {
  std::iota(numbers.begin(), numbers.end(), 0);
  if (settings.order == Order::kReverse) std::ranges::reverse(numbers);
  if (settings.order == Order::kShuffled) std::ranges::shuffle(numbers, settings.random);
}

// Runs each member in turn until it stops. All must stop at the same place.
template <typename Run>
Stop RunTogether(std::span<const unsigned> members, const char* group, const Run& run) {
  const Stop first = run(members.front());
  for (const unsigned member : members.subspan(1)) {
    const Stop stop = run(member);
    if (stop != first) {
      Fault("some threads of a {} reached {}, but others {}", group, first.Name(), stop.Name());
    }
  }
  return first;
}

// A warp goes as far as it can before the next starts. If warps took turns at each shuffle, that
// would do the work of a missing barrier.
Stop RunWarp(unsigned warp, unsigned block_size) {
  unsigned storage[kWarp];
  const std::span lanes(storage, std::min(kWarp, block_size - warp * kWarp));
  Arrange(lanes);
  while (true) {
    const Stop stop = RunTogether(lanes, "warp", [&](unsigned lane) {
      current_number = warp * kWarp + lane;
      current = &threads[current_number];
      threadIdx = current->index;
      scheduler.SwitchTo(current->fiber);
      return current->stop;
    });
    if (stop.kind == Stop::kEnd || stop.kind == Stop::kBlockBarrier) return stop;
    if (lanes.size() < kWarp) Fault("a partial warp reached {}", stop.Name());
    if (stop.kind == Stop::kShuffle) {
      shuffles[warp].Adjourn();
    } else {
      counters.barriers.insert(BarrierAt(stop));
      warp_barriers[warp].Adjourn();
    }
  }
}

void RunBlock(unsigned block_size) {
  unsigned storage[kMostWarps];
  const std::span warps(storage, (block_size + kWarp - 1) / kWarp);
  block_start.Leave();
  while (true) {
    Arrange(warps);
    const Stop stop =
        RunTogether(warps, "block", [&](unsigned warp) { return RunWarp(warp, block_size); });
    if (stop.kind == Stop::kEnd) break;
    counters.barriers.insert(BarrierAt(stop));
    block_barriers.Adjourn();
  }
  block_end.Enter();
}

dim3 IndexIn(dim3 shape, unsigned number) {
  return {number % shape.x, number / shape.x % shape.y, number / shape.x / shape.y};
}

}  // namespace

void RunGrid(dim3 grid, dim3 block, size_t shared_bytes, const std::function<void()>& thread,
             bool skips_first_block) {
  const unsigned block_size = block.x * block.y * block.z;
  while (threads.size() < block_size)
    threads.push_back({Fiber(ThreadMain, threads.size()), {}, {}});
  for (unsigned n = 0; n < block_size; ++n) threads[n].index = IndexIn(block, n);
  scheduler = Fiber();  // Any host thread may be the one that waits.
  kernel = &thread;
  gridDim = grid;
  blockDim = block;
  // Of the exact size, so that ASan sees one value too many.
  std::vector<uint32_t> shared(shared_bytes / sizeof(uint32_t));
  shared_memory = shared.data();
  std::vector<unsigned> blocks(size_t{grid.x} * grid.y * grid.z);
  Arrange(blocks);
  for (const unsigned number : blocks) {
    if (number == 0 && skips_first_block) continue;
    blockIdx = IndexIn(grid, number);
    std::ranges::fill(shared, kUndefined);
    RunBlock(block_size);
  }
  kernel = nullptr;
  shared_memory = nullptr;
}

// A shuffle orders no memory, so TSan hears nothing of it.
uint64_t ShuffleXor(unsigned lanes, uint64_t bits, int distance, const char* file, int line) {
  if (lanes != ~0U) Fault("{}:{}: only whole warps can shuffle here", file, line);
  uint64_t* values = shuffles[current_number / kWarp].place();
  const unsigned lane = current_number % kWarp;
  values[lane] = bits;
  Yield({Stop::kShuffle, file, line});
  return values[(lane ^ distance) % kWarp];
}

Sanitizer ActiveSanitizer() {
  if (__tsan_acquire) return Sanitizer::kThread;
  return __asan_poison_memory_region ? Sanitizer::kAddress : Sanitizer::kNone;
}

}  // namespace hearken::emulator

void __syncthreads(const char* file, int line) {
  using namespace hearken::emulator;
  WaitAtBarrier(block_barriers.place(), {Stop::kBlockBarrier, file, line});
}

void __syncwarp(const char* file, int line) {
  using namespace hearken::emulator;
  WaitAtBarrier(warp_barriers[current_number / kWarp].place(), {Stop::kWarpBarrier, file, line});
}
