#pragma once
#include <functional>
#include <vector>

#include "base/thread-pool.h"
#include "matrix/cpu/memory.h"

namespace hearken::cpu {

// A half-open range of indices.
struct Range {
  int begin;
  int end;
  int size() const { return end - begin; }
};

// Part `index` of `count` items cut into `parts` nearly equal runs of whole `unit`s.
Range Part(int count, int parts, int index, int unit = 1);

// The backend's threads, each with scratch memory of its own. Tasks run with denormal numbers
// flushed to zero: fading gradients are full of them, and each costs a hundred cycles.
class Workers {
 public:
  explicit Workers(int threads) : pool_(threads), scratch_(pool_.size()) {}

  int size() const { return pool_.size(); }

  void ForEach(int count, const std::function<void(int index, Scratch& scratch)>& task);

  // Covers [0, count) with runs of `grain`, so that the cuts do not depend on the thread count.
  void ForRanges(int count, int grain, const std::function<void(Range range)>& task);

  void ReleaseScratch() {
    for (Scratch& scratch : scratch_) scratch.Release();
  }

 private:
  ThreadPool pool_;
  std::vector<Scratch> scratch_;
};

}  // namespace hearken::cpu
