#pragma once
#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "lexicon/speller.h"
#include "recognizer/decoding/frame-costs.h"

namespace hearken {

struct TextWord {
  std::string text;
  // At most kMostSpellings, none empty. A word without any is a wildcard, which fits any sound.
  std::vector<Spelling> spellings;
};

inline constexpr size_t kMostSpellings = 64;

// What a path pays to depart from the text, in the units of FrameCosts. Frames between words may
// be the blank or the separator, and cost the cheaper of the two.
struct MismatchCosts {
  float gap = 15;            // To start a stretch of speech that the text lacks.
  float gap_frame = 2;       // The most that a frame of such a stretch costs.
  float skip = 40;           // To start a run of words that were not said. A gap may follow freely.
  float skipped_unit = 1;    // For each unit of their first spellings; a wildcard counts as one.
  float wildcard_frame = 1;  // The most that a frame of a wildcard costs.
};

// What a frame between two words costs.
inline float PauseCost(const FrameCosts& costs, int32_t separator, int32_t frame) {
  return std::min(costs.Cost(frame, 0), costs.Cost(frame, separator));
}

// The words, from `first` to `last`, in or just before which a path may be at one frame. The
// number of words stands for the end of the text.
struct WordRange {
  int32_t first;
  int32_t last;
};

inline constexpr int32_t kWildcard = -1;

// The frames, from `begin` to `end` - 1, in which a path emits one unit.
struct Spike {
  int32_t unit;  // Or kWildcard.
  int32_t begin;
  int32_t end;
  bool operator==(const Spike&) const = default;
};

struct Alignment {
  std::vector<std::vector<Spike>> words;  // Empty for one that was not said.
  double cost = 0;
};

// The cheapest path through the words under CTC's rules (Viterbi). `separator` is the unit that
// may stand between words, or 0. `band` has a range for each frame. The ranges never move back,
// each overlaps the next, and together they hold the whole text.
//
// Memory grows with the band's width and the square root of its length, since only some
// frames' costs are kept and the rest are computed again. Throws Error if that is still too much.
Alignment AlignWords(std::span<const TextWord> words, int32_t separator, const FrameCosts& costs,
                     std::span<const WordRange> band, const MismatchCosts& mismatch = {});

}  // namespace hearken
