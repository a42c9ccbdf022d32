#include "base/thread-pool.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <fstream>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "base/environment.h"
#include "base/error.h"
#include "base/stopwatch.h"
#include "base/strings.h"

namespace hearken {
namespace {

// Loops follow each other within microseconds, and waking a sleeping thread takes longer than
// that, so a thread polls for a while before it sleeps. It yields as it polls, since a core may
// be wanted by the thread that prepares data.
void PollBriefly(const std::function<bool()>& ready) {
  constexpr double kPollSeconds = 500e-6;
  const Stopwatch watch;
  while (!ready() && watch.Elapsed() < kPollSeconds) std::this_thread::yield();
}

}  // namespace

void CheckThreadCount(int threads) {
  constexpr int kMost = 1024;
  if (threads >= 0 && threads <= kMost) return;
  throw UsageError("--num-threads must be from 0 to {}, not {}", kMost, threads);
}

int AvailableCores(int sharers) {
  cpu_set_t mask;
  int64_t cores = sched_getaffinity(0, sizeof(mask), &mask) == 0
                      ? CPU_COUNT(&mask)
                      : std::thread::hardware_concurrency();
  int64_t quota = 0;
  int64_t period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0) {
    cores = std::min(cores, (quota + period - 1) / period);
  }
  // Slurm and Grid Engine say what a job was given, but need not confine it to that.
  const auto granted = [](const char* name, int64_t otherwise) {
    const int64_t given = ParseNumber<int64_t>(EnvironmentVariable(name)).value_or(0);
    return given >= 1 ? given : otherwise;
  };
  cores = std::min(cores, granted("SLURM_CPUS_ON_NODE", granted("NSLOTS", cores))) / sharers;
  cores = std::min(cores, granted("SLURM_CPUS_PER_TASK", cores));
  return static_cast<int>(std::max<int64_t>(cores, 1));
}

class ThreadPool::Threads {
 public:
  explicit Threads(int size) {
    for (int worker = 1; worker < size; ++worker) {
      threads_.emplace_back([this, worker](const std::stop_token& stop) { Serve(stop, worker); });
    }
  }

  void Run(int count, const std::function<void(int, int)>& task) {
    std::unique_lock lock(mutex_);
    task_ = &task;
    count_ = count;
    unfinished_ = count;
    unclaimed_ = count;
    posted_.notify_all();
    Drain(lock, 0);
    lock.unlock();
    const auto done = [&] { return unfinished_ == 0; };
    PollBriefly(done);
    lock.lock();
    finished_.wait(lock, done);
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  void Serve(const std::stop_token& stop, int worker) {
    const auto has_work = [&] { return unclaimed_ > 0; };
    while (true) {
      PollBriefly(has_work);
      std::unique_lock lock(mutex_);
      if (!posted_.wait(lock, stop, has_work)) return;
      Drain(lock, worker);
    }
  }

  void Drain(std::unique_lock<std::mutex>& lock, int worker) {
    while (unclaimed_ > 0) {
      const int index = count_ - unclaimed_--;
      lock.unlock();
      std::exception_ptr failure;
      try {
        (*task_)(index, worker);
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      if (!failure_) failure_ = failure;
      if (--unfinished_ == 0) finished_.notify_one();
    }
  }

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::condition_variable finished_;
  const std::function<void(int, int)>* task_ = nullptr;
  int count_ = 0;
  // Written under the mutex; atomic so that they can be polled without it.
  std::atomic<int> unclaimed_ = 0;
  std::atomic<int> unfinished_ = 0;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;  // Last, so that they stop before the rest goes.
};

ThreadPool::ThreadPool(int threads)
    : size_(threads > 0 ? threads : AvailableCores()), threads_(std::make_unique<Threads>(size_)) {}

ThreadPool::~ThreadPool() = default;

void ThreadPool::ParallelFor(int count, const std::function<void(int, int)>& task) {
  if (size_ > 1 && count > 1) return threads_->Run(count, task);
  for (int index = 0; index < count; ++index) task(index, 0);
}

}  // namespace hearken
