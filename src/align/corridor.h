#pragma once
#include <span>
#include <vector>

#include "align/aligner.h"

namespace hearken {

// The likeliest unit of each frame from `begin` to `end` - 1, without blanks and with repeats
// joined.
std::vector<Spike> HearSpikes(const FrameCosts& costs, int32_t begin, int32_t end);

// Where in the text each frame can be. A landmark is a run of units that occurs just once in the
// text and just once in what was heard. The corridor follows the longest chain of landmarks that
// has the same order in both, with a margin, and takes in all that lies between two of them. So it
// widens by itself at noise and where text and speech differ. A sentence lies wholly within it.
std::vector<WordRange> FindCorridor(std::span<const TextWord> words, int32_t separator,
                                    const FrameCosts& costs);

}  // namespace hearken
