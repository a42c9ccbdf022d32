#include "base/progress-bar.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "base/duration.h"
#include "base/log.h"

namespace hearken {

void DrawProgress(std::optional<double> fraction, std::string_view text) {
  constexpr int kCells = 20;
  if (isatty(STDERR_FILENO) == 0) return;
  std::string line(text);
  if (fraction) {
    const auto filled = static_cast<int>(kCells * std::clamp(*fraction, 0.0, 1.0));
    line = fmt::format("[{:.<{}}] {}", std::string(filled, '#'), kCells, text);
  }
  // A line that wrapped could not be drawn over.
  winsize size{};
  const bool has_width = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  ShowStatus(line.substr(0, (has_width ? size.ws_col : 80) - 1));
}

ProgressBar::~ProgressBar() { ShowStatus(""); }

void ProgressBar::Show(std::optional<double> fraction, std::string_view text) {
  if (!first_fraction_) first_fraction_ = fraction;
  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  const double now = watch_.Elapsed();
  if (now - last_shown_ < (is_terminal ? 0.2 : 60)) return;
  last_shown_ = now;
  std::string line(text);
  if (const double done = fraction.value_or(0) - first_fraction_.value_or(0); done > 0 && now > 2)
    line += fmt::format(", {} left",
                        FormatDuration(now / done * std::max(1 - fraction.value_or(0), 0.0)));
  is_terminal ? DrawProgress(fraction, line) : LogInfo("{}", line);
}

}  // namespace hearken
