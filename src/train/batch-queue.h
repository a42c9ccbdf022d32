#pragma once
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "train/batch.h"

namespace hearken {

// Prepares batches on another thread, a few ahead of their use.
class BatchQueue {
 public:
  // Returns the next batch, or nothing at the end.
  using Producer = std::function<std::optional<Batch>()>;

  // Unless it `works_ahead`, there is no thread, and Pop calls the producer.
  explicit BatchQueue(Producer producer, bool works_ahead = true);

  // The next batch, or nothing at the end. An exception from the producer is thrown here, after
  // the batches that came before it.
  std::optional<Batch> Pop();

  // What Pop will return, if it is ready now; otherwise null.
  const Batch* Peek();

 private:
  void Produce(const std::stop_token& stop);

  Producer producer_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Batch> ready_;
  bool ended_ = false;
  std::exception_ptr failure_;
  std::jthread thread_;  // Last, so that it stops before the rest goes.
};

}  // namespace hearken
