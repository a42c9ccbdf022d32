#include "recognizer/stream/recognition-progress.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/duration.h"

namespace hearken {

void RecognitionProgress::Advance(size_t index, double seconds, double expected) {
  const std::lock_guard lock(mutex_);
  open_[index] = {seconds, expected > 0 ? std::min(seconds / expected, 1.0) : 0};
  Show();
}

void RecognitionProgress::Finish(size_t index) {
  const std::lock_guard lock(mutex_);
  ++finished_;
  finished_seconds_ += open_[index].seconds;
  open_.erase(index);
  Show();
}

void RecognitionProgress::Show() {
  double seconds = finished_seconds_;
  auto done = static_cast<double>(finished_);
  for (const auto& [index, place] : open_) {
    seconds += place.seconds;
    done += place.fraction;
  }
  const std::string files =
      recordings_ > 1 ? fmt::format("{} of {} recordings, ", finished_, recordings_) : "";
  bar_.Show(done > 0 ? std::optional(done / static_cast<double>(recordings_)) : std::nullopt,
            fmt::format("{}{} of audio", files, FormatDuration(seconds)));
}

}  // namespace hearken
