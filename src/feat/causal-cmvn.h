#pragma once
#include <vector>

#include "matrix/matrix.h"

namespace hearken {

// Normalises log filterbank features by the frames so far, for a model that streams. The mean is a
// running one in which loud frames count for more, so it leaves the silence behind as soon as
// speech starts, and gain changes nothing. While few frames count, its spectrum is the typical
// speaker's. The variance is always the typical speaker's.
class CausalCmvn {
 public:
  // `typical` is from AccumulateTypicalSpeech, and counts as `prior_frames` frames.
  CausalCmvn(const DoubleMatrix& typical, double prior_frames, bool norm_vars);

  // Takes an utterance's next frames.
  void Apply(MatrixView log_mel);

 private:
  std::vector<double> typical_spectrum_;  // Its mean is 0.
  std::vector<double> scales_;
  double prior_frames_;
  float floor_;
  // Over the frames so far, with the older ones fading.
  double weight_ = 0;
  double squared_weight_ = 0;
  std::vector<double> sums_;
};

}  // namespace hearken
