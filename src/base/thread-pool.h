#pragma once
#include <functional>
#include <memory>

namespace hearken {

// The cores that this process may use: those of its affinity mask, and no more than the CPU
// quota of its container or its job's grant. `sharers` processes with one mask divide them.
int AvailableCores(int sharers = 1);

// Throws UsageError unless this is a fit value for --num-threads.
void CheckThreadCount(int threads);

// Threads that share out short parallel loops. One thread at a time may call ParallelFor.
class ThreadPool {
 public:
  // The caller counts as one of the threads; 0 means AvailableCores().
  explicit ThreadPool(int threads = 0);
  ~ThreadPool();

  int size() const { return size_; }

  // Calls task(index, worker) for each index below `count`, and waits. `worker` is below size()
  // and no two running calls share one. The first exception is rethrown here.
  void ParallelFor(int count, const std::function<void(int index, int worker)>& task);

 private:
  class Threads;
  int size_;
  std::unique_ptr<Threads> threads_;
};

}  // namespace hearken
