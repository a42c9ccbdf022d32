#pragma once
#include <span>
#include <string>
#include <vector>

#include "base/options.h"
#include "matrix/matrix.h"

namespace hearken {

struct PriorOptions {
  std::string class_frame_counts;
  float prior_scale = 1;
  float prior_cutoff = 1e-10F;
  float blank_scale = 1;
  void Register(Options& options);
};

// What to subtract from each of a frame's scores: the scaled log of the class's share of the
// counts. A class with too small a count gets a huge value, so that it is never chosen.
std::vector<float> ScaledLogPriors(std::span<const float> counts, const PriorOptions& options);

// Divides log-probabilities by the units' priors to the power `scale`, and normalises them again.
// The weights of a model's graph are meant for such scores.
class Priors {
 public:
  Priors() = default;  // Changes nothing.
  Priors(std::span<const float> counts, float scale);

  void Apply(Matrix& scores) const;

 private:
  std::vector<float> log_priors_;
};

// ScaledLogPriors from the options' counts file, which must fit `outputs`; empty if none is named.
std::vector<float> ReadLogPriors(const PriorOptions& options, int outputs);

}  // namespace hearken
