#pragma once
#include <memory>
#include <vector>

#include "feat/frontend.h"
#include "model/encoder.h"

namespace hearken {

// From samples to the log-probabilities of units, the blank first: all that recognition knows of a
// model. Threads may share it. The backend that it was loaded on must outlive it.
struct AcousticModel {
  std::unique_ptr<const Frontend> frontend;
  std::unique_ptr<const Encoder> encoder;
  std::vector<float> label_counts = {};  // For Priors; empty for none.
  float prior_scale = 1;

  int sample_rate() const { return frontend->sample_rate(); }
  // Whether it scores speech as that comes, and not a segment at a time.
  bool streams() const { return frontend->is_causal() && encoder->chunking().streams(); }
  // From one row of scores to the next: in samples, and in seconds.
  int frame_step() const { return frontend->frame_step() * encoder->subsampling(); }
  double frame_shift() const { return static_cast<double>(frame_step()) / sample_rate(); }
};

}  // namespace hearken
