#pragma once
#include <cstdint>
#include <string>

#include "base/stopwatch.h"

namespace hearken {

// As in "42 s", "3 min 05 s" or "2 h 10 min".
std::string FormatDuration(double seconds);

// Times a wait, and says when to tell the user of it: after `first` seconds, and then each time
// that it has doubled.
class WaitReminder : public Stopwatch {
 public:
  explicit WaitReminder(double first) : next_(first) {}

  bool IsDue() {
    if (Elapsed() < next_) return false;
    next_ = 2 * Elapsed();
    return true;
  }

 private:
  double next_;
};

// Shows how far a run is and how long it has left: as a bar if standard error is a terminal, and
// otherwise as a plain line when an epoch has been silent for a minute.
class Progress {
 public:
  Progress(int64_t steps_per_epoch, int epochs);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // Called after each batch; `step` of them are done.
  void Show(int64_t step, double loss);

  std::string TimeLeft(int64_t step) const;

 private:
  int64_t steps_per_epoch_;
  int epochs_;
  bool terminal_;
  int64_t shown_steps_ = 0;
  Stopwatch run_watch_;
  Stopwatch since_shown_;
};

}  // namespace hearken
