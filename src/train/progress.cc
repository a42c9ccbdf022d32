#include "train/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "base/duration.h"
#include "base/log.h"

namespace hearken {
namespace {

size_t TerminalWidth() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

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
  constexpr int kCells = 20;
  const int64_t filled = kCells * step / (steps_per_epoch_ * epochs_);
  // A line that wrapped could not be drawn over.
  ShowStatus(fmt::format("[{:.<{}}] {}", std::string(filled, '#'), kCells, text)
                 .substr(0, TerminalWidth() - 1));
}

}  // namespace hearken
