#pragma once
#include <string>

#include "audio/pcm.h"
#include "base/options.h"

namespace hearken {

struct SegmentOptions {
  float min_segment_length = 0.1F;  // Seconds.
  float max_overshoot = 0.5F;       // Seconds.
  RawAudioOptions raw;

  void Register(Options& options);
};

// Cuts recordings as the lines of `segments_file` say: "utterance recording start end [channel]",
// in seconds, with an end of -1 for the end of the recording. A malformed line is an error; a
// segment that its recording cannot supply is named and skipped.
void ExtractSegments(const SegmentOptions& options, const std::string& audio_rspecifier,
                     const std::string& segments_file, const std::string& audio_wspecifier);

}  // namespace hearken
