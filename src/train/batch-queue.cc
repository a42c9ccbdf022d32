#include "train/batch-queue.h"

#include <utility>

namespace hearken {

BatchQueue::BatchQueue(Producer producer, int threads)
    : producer_(std::move(producer)), capacity_(threads + 2) {
  for (int thread = 0; thread < threads; ++thread)
    threads_.emplace_back([this, thread](const std::stop_token& stop) { Produce(stop, thread); });
}

void BatchQueue::Produce(const std::stop_token& stop, int thread) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return slots_.size() < capacity_; }) && !has_ended_ &&
         !stop.stop_requested()) {
    const int64_t number = popped_ + std::ssize(slots_);
    Slot& slot = slots_.emplace_back();
    lock.unlock();
    try {
      slot.batch = producer_(number, thread);
    } catch (...) {
      slot.failure = std::current_exception();
    }
    lock.lock();
    slot.is_ready = true;
    has_ended_ |= !slot.batch;
    changed_.notify_all();
  }
}

const Batch* BatchQueue::Peek() {
  const std::lock_guard lock(mutex_);
  if (slots_.empty() || !slots_.front().is_ready) return nullptr;
  const std::optional<Batch>& batch = slots_.front().batch;
  return batch ? &*batch : nullptr;
}

std::optional<Batch> BatchQueue::Pop() {
  if (threads_.empty()) return producer_(popped_++, 0);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !slots_.empty() && slots_.front().is_ready; });
  if (slots_.front().failure) std::rethrow_exception(slots_.front().failure);
  std::optional<Batch> batch = std::move(slots_.front().batch);
  if (!batch) return batch;
  slots_.pop_front();
  ++popped_;
  changed_.notify_all();
  return batch;
}

}  // namespace hearken
