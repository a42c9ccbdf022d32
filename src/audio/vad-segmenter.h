#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "audio/speech-levels.h"

namespace hearken {

struct SpeechSegment {
  int64_t start = 0;  // In samples of the recording.
  std::vector<float> samples;
  // There was no pause to end it at, so the next segment repeats its last seconds.
  bool continues = false;
};

// Cuts a recording into segments of speech, in bounded memory. A long pause always ends a segment,
// and all of it but a margin is left out; so silence and steady noise give no segments.
class VadSegmenter {
 public:
  // Segments start at multiples of `step` samples, so that their frames are the recording's.
  VadSegmenter(int sample_rate, int step, double longest_seconds = 20);

  // Takes the next samples, with a full scale of 32768, and returns the segments that they
  // complete. No samples mean the end, which completes the rest.
  std::vector<SpeechSegment> Push(std::span<const float> samples);
  // Whether the next samples were whole numbers before they were mixed or resampled.
  void SetRounded(bool was_rounded) { levels_.SetRounded(was_rounded); }

 private:
  bool IsSpeech(int64_t block) const;
  void Advance(bool speech, std::vector<SpeechSegment>& segments);
  SpeechSegment Take(int64_t end, bool continues) const;
  int64_t Samples(double seconds) const { return static_cast<int64_t>(seconds * rate_); }

  int rate_;
  int step_;
  int64_t longest_;

  SpeechLevels levels_;
  int64_t judged_ = 0;  // Blocks.

  // The rest count samples of the recording.
  std::vector<float> samples_;
  int64_t first_sample_ = 0;
  int64_t start_ = 0;       // Of the segment in hand.
  int64_t speech_end_ = 0;  // The segment has speech if this is after its start.
  int64_t best_pause_ = 0;  // The length of its longest pause that is fit for a cut.
  int64_t best_cut_ = 0;
};

}  // namespace hearken
