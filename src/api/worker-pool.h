#pragma once
#include <malloc.h>

#include <memory>
#include <mutex>
#include <vector>

namespace hearken {

// Lends each worker to one thread at a time. It keeps as many idle as are busy, and one more, so
// memory follows the calls in progress.
template <typename Worker>
class WorkerPool {
 public:
  // A worker that throws is not taken back.
  template <typename Action, typename... Arguments>
  void Use(const Action& action, const Arguments&... arguments_for_a_new_one) {
    std::unique_ptr<Worker> worker = Borrow();
    try {
      if (!worker) worker = std::make_unique<Worker>(arguments_for_a_new_one...);
      action(*worker);
    } catch (...) {
      worker.reset();
      Return(nullptr);
      throw;
    }
    Return(std::move(worker));
  }

 private:
  std::unique_ptr<Worker> Borrow() {
    const std::lock_guard lock(mutex_);
    ++busy_;
    if (idle_.empty()) return nullptr;
    std::unique_ptr<Worker> worker = std::move(idle_.back());
    idle_.pop_back();
    return worker;
  }

  void Return(std::unique_ptr<Worker> worker) {
    const std::lock_guard lock(mutex_);
    --busy_;
    if (worker) idle_.push_back(std::move(worker));
    for (; idle_.size() > busy_ + 1; ++dropped_) idle_.pop_back();
    // The allocator would keep their memory for the threads that freed it.
    constexpr int kWorthTrimming = 4;
    if (busy_ == 0 && dropped_ >= kWorthTrimming) {
      dropped_ = 0;
      malloc_trim(0);
    }
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> idle_;
  size_t busy_ = 0;
  int dropped_ = 0;
};

}  // namespace hearken
