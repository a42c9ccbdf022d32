#pragma once
#include <cstdint>

#include "base/options.h"
#include "matrix/matrix.h"

namespace hearken {

struct PitchFeatureOptions {
  // The columns, in their order.
  bool add_voicing = true;
  bool add_normalized_log_pitch = true;
  bool add_delta_pitch = true;
  bool add_raw_log_pitch = false;

  float voicing_scale = 2;
  float voicing_offset = 0;
  float pitch_scale = 2;
  int left_context = 75;
  int right_context = 75;
  float delta_scale = 10;
  float delta_noise = 0.005F;
  int delta_window = 2;
  int delay = 0;

  void Register(Options& options);
  void Check() const;  // Throws UsageError.
};

// Maps PitchTracker's [frames, 2] to features for a network (Ghahremani et al., 2014), with
// options.delay more rows. Throws Error if `raw` cannot be a tracker's output.
Matrix MakePitchFeatures(ConstMatrixView raw, const PitchFeatureOptions& options,
                         uint64_t noise_seed);

}  // namespace hearken
