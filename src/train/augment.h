#pragma once
#include <string>
#include <vector>

#include "base/options.h"
#include "base/random.h"
#include "matrix/matrix.h"

namespace hearken {

struct AugmentOptions {
  std::string speeds = "1";
  float tempo = 0.2F;
  int freq_masks = 0;
  int freq_mask_width = 8;
  float time_masks = 0;
  int time_mask_width = 10;
  float consistency = 0;

  void Register(Options& options);
  void Check() const;

  std::vector<double> Speeds() const;
  // The data directory's tag for each speed: "sp0.9", or empty for the original.
  std::vector<std::string> SpeedTags() const;
};

// Plays the frames `factor` times faster, by repeating or dropping some.
Matrix ChangeTempo(ConstMatrixView feats, double factor);

// The factor for ChangeTempo. It is the first thing that Augment draws.
double DrawTempo(const AugmentOptions& options, Random& random);

// Draws a tempo and SpecAugment's masks (Park et al., 2019). The features must be normalised,
// since a mask sets them to zero.
Matrix Augment(ConstMatrixView feats, const AugmentOptions& options, Random& random);

// Sets short runs of a network's inputs to zero, some 8% of them, to make one of two views.
void MaskView(Random& random, MatrixView input);

}  // namespace hearken
