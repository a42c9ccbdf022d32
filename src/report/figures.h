#pragma once
#include <span>
#include <string>
#include <vector>

#include "lexicon/token-list.h"
#include "matrix/matrix.h"
#include "report/markup.h"

// Inline SVG, coloured by the page's style sheet.
namespace hearken {

struct CurvePoint {
  int epoch;
  double train;
  double valid;
};

// On a logarithmic scale, with a ring on the validation curve at `marked_epoch`. There must be a
// point, and epochs must rise.
Markup DrawCurves(std::string_view name, std::span<const CurvePoint> points, int marked_epoch);

// Both have a row for each frame, and at least one.
struct Sound {
  Matrix log_spectrum;
  Matrix log_posteriors;
  double seconds = 0;
  double frame_shift = 0;  // Of the posteriors.
};

// A spectrogram over the units' probabilities.
Markup DrawSound(const Sound& sound, const TokenList& tokens);

// An audio element that holds the samples, as a WAV at a level fit for listening.
Markup DrawPlayer(std::vector<float> samples, int rate);

}  // namespace hearken
