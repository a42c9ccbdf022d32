#pragma once
#include <chrono>

namespace hearken {

// Wall-clock time, in seconds.
class Stopwatch {
 public:
  double Elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  // Returns Elapsed() and starts again.
  double Lap() {
    const Clock::time_point previous = start_;
    start_ = Clock::now();
    return std::chrono::duration<double>(start_ - previous).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace hearken
