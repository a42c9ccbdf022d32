#pragma once
#include <cstdint>
#include <string>

#include "base/stopwatch.h"

namespace hearken {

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
