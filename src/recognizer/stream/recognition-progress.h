#pragma once
#include <map>
#include <mutex>

#include "base/progress-bar.h"

namespace hearken {

// A progress bar over recordings that several threads read at once.
class RecognitionProgress {
 public:
  explicit RecognitionProgress(size_t recordings) : recordings_(recordings) {}

  // `expected` is the recording's length, or 0 if that is not known.
  void Advance(size_t index, double seconds, double expected);
  void Finish(size_t index);

 private:
  struct Place {
    double seconds = 0;
    double fraction = 0;
  };

  void Show();

  std::mutex mutex_;
  ProgressBar bar_;
  size_t recordings_;
  size_t finished_ = 0;
  double finished_seconds_ = 0;
  std::map<size_t, Place> open_;
};

}  // namespace hearken
