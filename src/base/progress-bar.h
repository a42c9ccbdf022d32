#pragma once
#include <optional>
#include <string_view>

#include "base/stopwatch.h"

namespace hearken {

// Draws a bar and the text on the last line, if standard error is a terminal. With no fraction
// there is only the text. ShowStatus("") clears it.
void DrawProgress(std::optional<double> fraction, std::string_view text);

// Shows a job's progress and the time that is left, once the job has taken a moment: on a terminal
// as a bar, and elsewhere as a line each minute.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void Show(std::optional<double> fraction, std::string_view text);

 private:
  Stopwatch watch_;
  std::optional<double> first_fraction_;
  double last_shown_ = 0;
};

}  // namespace hearken
