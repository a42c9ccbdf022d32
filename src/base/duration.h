#pragma once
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

}  // namespace hearken
