#pragma once
#include <cstdint>
#include <optional>
#include <vector>

#include "lattice/lattice.h"

namespace hearken {

// In frames from the start of the utterance. Means over several paths need not be whole.
struct FrameSpan {
  double begin = 0;
  double end = 0;
};

struct LatticeTimes {
  std::vector<FrameSpan> arcs;  // From the first unit to the last, for the arcs that have a word.
  int32_t frame_count = 0;
  bool aligned = true;  // Whether the lattice has the form that DeterminizeAndAlign gives.
};

// In a lattice that is not aligned, a word gets the units up to the next word's arc on the best
// way on. The lattice must be topologically sorted and have a path.
LatticeTimes TimeArcs(const Lattice& lattice);

struct TimedWord {
  int32_t word = 0;
  FrameSpan frames;
  double confidence = 1;
};

// A hypothesis whose words are in order of time and do not overlap.
struct TimedWords {
  std::vector<TimedWord> words;
  // That nothing was said before each word, and after the last. Empty without confidences.
  std::vector<double> gap_confidences;
  int32_t frame_count = 0;
  bool aligned = true;  // If not, the times are rough.
};

// Nothing unless the lattice is a single path, as BestPaths gives it.
std::optional<TimedWords> TimePath(const Lattice& path);

}  // namespace hearken
