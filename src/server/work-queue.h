#pragma once
#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <vector>

namespace hearken {

// Work for several threads, first come first served.
template <typename Item>
class WorkQueue {
 public:
  void Push(Item item) {
    const std::lock_guard lock(mutex_);
    items_.push_back(std::move(item));
    changed_.notify_one();
  }

  // Waits for work, and takes up to `most` items, leaving a share for each other thread that waits.
  // None once the queue is closed and empty.
  std::vector<Item> Pop(size_t most) {
    std::unique_lock lock(mutex_);
    ++waiting_;
    changed_.wait(lock, [&] { return is_closed_ || !items_.empty(); });
    const size_t share = (items_.size() + waiting_ - 1) / waiting_;
    --waiting_;
    std::vector<Item> taken;
    for (; taken.size() < std::min(share, most); items_.pop_front())
      taken.push_back(std::move(items_.front()));
    if (!items_.empty()) changed_.notify_one();
    return taken;
  }

  void Close() {
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Item> items_;
  size_t waiting_ = 0;
  bool is_closed_ = false;
};

}  // namespace hearken
