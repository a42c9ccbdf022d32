#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "align/aligner.h"

namespace hearken {

struct PlacedUnit {
  int32_t unit;
  int32_t place;  // A word's number, or a frame.
};
using PlacedUnits = std::deque<PlacedUnit>;

// A run of units that occurs just once in the text and just once in what was heard.
struct Anchor {
  int32_t frame;
  int32_t word;
  bool starts_word;
};

// The likeliest unit of each frame from `begin` to `end` - 1, without blanks and with repeats
// joined.
std::vector<Spike> GreedySpikes(const FrameCosts& costs, int32_t begin, int32_t end);

// Each appends what the other side is compared with: a word's first spelling, or the units heard
// but for the separator. The costs start at `first_frame` of the recording.
void AddWritten(const TextWord& word, int32_t number, PlacedUnits& written);
void AddHeard(const FrameCosts& costs, int32_t first_frame, int32_t separator, PlacedUnits& heard);

// The longest chain of anchors that has the same order in both, for a model of so many units.
std::vector<Anchor> ChainAnchors(const PlacedUnits& written, const PlacedUnits& heard, int units);

}  // namespace hearken
