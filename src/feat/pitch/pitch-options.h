#pragma once
#include "base/options.h"

namespace hearken {

// Frequencies are in Hz, and times in milliseconds.
struct PitchOptions {
  float sample_frequency = 16000;
  float frame_length = 25;
  float frame_shift = 10;
  bool snip_edges = true;
  float preemphasis = 0;
  float resample_frequency = 4000;
  float lowpass_cutoff = 1000;
  int lowpass_filter_width = 1;
  int upsample_filter_width = 5;
  float min_f0 = 50;
  float max_f0 = 400;
  float soft_min_f0 = 10;
  float delta_pitch = 0.005F;
  float penalty_factor = 0.1F;
  float nccf_ballast = 7000;
  // These imitate a tracker that gets its audio piece by piece.
  int frames_per_chunk = 0;
  int recompute_frame = 500;
  bool nccf_ballast_online = false;
  bool simulate_first_pass_online = false;
  int max_frames_latency = 0;

  void Register(Options& options);
  void Check() const;  // Throws UsageError.
};

}  // namespace hearken
