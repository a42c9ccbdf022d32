#include "train/progress.h"

#include <unistd.h>

#include <algorithm>

#include "base/duration.h"
#include "base/log.h"
#include "base/progress-bar.h"

namespace hearken {

Progress::Progress(int64_t steps_per_epoch, int epochs)
    : steps_per_epoch_(steps_per_epoch), epochs_(epochs), terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() { ShowStatus(""); }

std::string Progress::TimeLeft(int64_t step) const {
  const double each = run_watch_.Elapsed() / std::max<int64_t>(shown_steps_, 1);
  return FormatDuration(each * (steps_per_epoch_ * epochs_ - step));
}

void Progress::Show(int64_t step, double loss) {
  ++shown_steps_;
  const int64_t epoch = (step - 1) / steps_per_epoch_ + 1;
  const int64_t batch = step - (epoch - 1) * steps_per_epoch_;
  // An epoch's own line has just been printed: it wiped the bar, and it broke the silence.
  if (batch == 1) since_shown_.Lap();
  if (since_shown_.Elapsed() < (terminal_ ? 0.1 : 60) && !(terminal_ && batch == 1)) return;
  since_shown_.Lap();
  const std::string text = fmt::format("epoch {}/{}, batch {}/{}, loss {:.2f}, {} left", epoch,
                                       epochs_, batch, steps_per_epoch_, loss, TimeLeft(step));
  if (!terminal_) return LogInfo("{}", text);
  DrawProgress(static_cast<double>(step) / static_cast<double>(steps_per_epoch_ * epochs_), text);
}

}  // namespace hearken
