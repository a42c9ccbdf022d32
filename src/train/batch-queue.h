#pragma once
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "train/batch.h"

namespace hearken {

// Prepares batches on other threads, a few ahead of their use. Each thread makes whole batches, so
// that no part of the work is serial.
class BatchQueue {
 public:
  // Returns the batch of that number, from 0, or nothing past the end. `thread` is the caller's
  // number. With one thread, the calls are in order.
  using Producer = std::function<std::optional<Batch>(int64_t number, int thread)>;

  // With no threads, Pop calls the producer.
  explicit BatchQueue(Producer producer, int threads = 1);

  // The next batch, or nothing at the end. An exception from the producer is thrown here, after
  // the batches that came before it.
  std::optional<Batch> Pop();

  // What Pop will return, if it is ready now; otherwise null.
  const Batch* Peek();

 private:
  struct Slot {
    bool is_ready = false;
    std::optional<Batch> batch;
    std::exception_ptr failure;
  };

  void Produce(const std::stop_token& stop, int thread);

  Producer producer_;
  size_t capacity_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Slot> slots_;  // For the batches from `popped_` on that a thread has begun.
  int64_t popped_ = 0;
  bool has_ended_ = false;
  std::vector<std::jthread> threads_;  // Last, so that they stop before the rest goes.
};

}  // namespace hearken
