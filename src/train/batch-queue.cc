#include "train/batch-queue.h"

#include <utility>

namespace hearken {

BatchQueue::BatchQueue(Producer producer, bool works_ahead) : producer_(std::move(producer)) {
  if (works_ahead) thread_ = std::jthread([this](const std::stop_token& stop) { Produce(stop); });
}

void BatchQueue::Produce(const std::stop_token& stop) {
  constexpr size_t kCapacity = 3;
  std::exception_ptr failure;
  try {
    while (std::optional<Batch> batch = producer_()) {
      std::unique_lock lock(mutex_);
      ready_.push_back(std::move(*batch));
      changed_.notify_all();
      changed_.wait(lock, stop, [&] { return ready_.size() < kCapacity; });
      if (stop.stop_requested()) break;
    }
  } catch (...) {
    failure = std::current_exception();
  }
  const std::lock_guard lock(mutex_);
  ended_ = true;
  failure_ = std::move(failure);
  changed_.notify_all();
}

const Batch* BatchQueue::Peek() {
  const std::lock_guard lock(mutex_);
  return ready_.empty() ? nullptr : &ready_.front();
}

std::optional<Batch> BatchQueue::Pop() {
  if (!thread_.joinable()) return producer_();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return ended_ || !ready_.empty(); });
  if (ready_.empty()) {
    if (failure_) std::rethrow_exception(failure_);
    return std::nullopt;
  }
  Batch batch = std::move(ready_.front());
  ready_.pop_front();
  changed_.notify_all();
  return batch;
}

}  // namespace hearken
