#pragma once
#include <cstdint>
#include <span>

#include "lattice/word-times.h"

namespace hearken {

struct RiskResult {
  TimedWords hypothesis;
  double expected_errors = 0;  // An upper bound on its edit distance from the lattice's paths.
};

// Aligns all paths with the hypothesis `words`. A word's confidence is the posterior of the paths
// that have it in that place, and its times are their mean. With `minimize`, words are changed
// for as long as that lowers the expected errors (Xu, Povey, Mangu and Zhu, "Minimum Bayes risk
// decoding and system combination based on a recursion for edit distance", 2011).
//
// The lattice must be scaled and topologically sorted, and have a path. Time and memory are linear
// in its size.
RiskResult AssessRisk(const Lattice& lattice, std::span<const int32_t> words, bool minimize);

}  // namespace hearken
