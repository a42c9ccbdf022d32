#pragma once
#include <algorithm>
#include <optional>
#include <vector>

#include "audio/audio-reader.h"
#include "audio/channel-mixer.h"

namespace hearken {

// What is wanted of a recording.
struct AudioSpan {
  double start = 0;                 // Seconds.
  std::optional<double> end = {};   // Nothing for the recording's end.
  std::optional<int> channel = {};  // Nothing to mix them all.
  // Seconds by which `end` may lie past the recording's. This much extract-segments allows too.
  double max_overshoot = 0.5;

  bool is_whole() const { return start == 0 && !end; }
};

// A span of a recording, as one channel at a chosen rate. The reader must outlive it.
class MonoStream {
 public:
  MonoStream(AudioReader& reader, const AudioSpan& span, int rate);

  // The next samples, with a full scale of 32768; none only at the end. Throws Error if the span
  // turns out not to lie within the recording.
  std::vector<float> Read();

  // For a progress bar; 0 if it is not known.
  double expected_seconds() const {
    return std::max(span_.end.value_or(reader_.expected_seconds()) - span_.start, 0.0);
  }

  int file_rate() const { return reader_.sample_rate(); }
  // Whether every sample so far was a whole number in the file, as with 16 bits or fewer.
  bool is_rounded() const { return is_rounded_; }
  bool cut_short() const { return cut_short_; }  // Known at the end.

 private:
  void CheckEnd() const;

  AudioReader& reader_;
  AudioSpan span_;
  int64_t first_;
  int64_t end_;
  ChannelMixer mixer_;
  StreamResampler resampler_;
  bool ended_ = false;
  bool is_rounded_ = true;
  bool cut_short_ = false;
};

}  // namespace hearken
