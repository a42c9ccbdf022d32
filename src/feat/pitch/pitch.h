#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "audio/resample.h"
#include "feat/pitch/pitch-options.h"
#include "matrix/matrix.h"

namespace hearken {

// The tracker of Ghahremani et al., "A pitch extraction algorithm tuned for automatic speech
// recognition" (2014), with Kaldi's values. It gives every frame a pitch, voiced or not. Threads
// may share one.
class PitchTracker {
 public:
  // Throws UsageError.
  explicit PitchTracker(const PitchOptions& options);

  // Maps samples to [frames, 2]: the correlation at the chosen lag, which is near 1 where the
  // audio is voiced, and the pitch in Hz. Audio too short for a frame gives no rows.
  Matrix Compute(std::span<const float> samples) const;

 private:
  class Utterance;

  // The rest count samples at --resample-frequency.
  int frame_size() const { return window_ + last_lag_; }
  int64_t FirstSample(int frame) const;
  int NumFrames(int64_t num_samples, bool more_to_come) const;

  PitchOptions options_;
  SincResampler downsampler_;
  int window_;
  int shift_;
  int first_lag_;
  int last_lag_;
  std::vector<float> periods_;       // The candidates, in seconds, shortest first.
  std::vector<Taps> interpolation_;  // From the whole lags to each candidate.
};

}  // namespace hearken
