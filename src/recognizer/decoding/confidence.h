#pragma once
#include <array>
#include <span>
#include <vector>

#include "graph/graph-directory.h"
#include "recognizer/decoding/frame-costs.h"
#include "recognizer/transcript.h"
#include "search/compact-decoder.h"

namespace hearken {

// docs/methods.md has the formulas.

// For each word of a path, all but the lattice's posterior.
std::vector<WordEvidence> GatherEvidence(const FrameCosts& costs, const Path& path,
                                         std::span<const WordFrames> words, double frame_shift);

// From 0 to 1.
double Confidence(const WordEvidence& evidence, const Calibration& calibration);

struct JudgedWord {
  WordEvidence evidence;
  bool is_right;
};

// By logistic regression, drawn toward weights that suit most models if the words are few.
std::array<float, 5> FitConfidenceWeights(std::span<const JudgedWord> words);

// How badly so many units fit the sound, if they cost that much more than the likeliest units do.
double Misfit(double cost, size_t units);

// That of a whole path.
double Misfit(const FrameCosts& costs, const Path& path);

}  // namespace hearken
