#pragma once
#include <span>
#include <vector>

#include "align/aligner.h"

namespace hearken {

// Where in the text each frame can be. The band follows the chain of anchors, with a margin,
// and takes in all that lies between two of them. So it widens by itself at noise and where text
// and speech differ. A sentence lies wholly within it.
std::vector<WordRange> FindSearchBand(std::span<const TextWord> words, int32_t separator,
                                      const FrameCosts& costs);

// For a text of so many words that has too few anchors: a band of fixed width, which moves on as
// units are heard.
std::vector<WordRange> MakeDiagonalBand(int32_t words, const FrameCosts& costs);

}  // namespace hearken
