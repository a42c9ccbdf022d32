#pragma once
#include <span>

#include "align/aligner.h"
#include "lexicon/token-list.h"
#include "recognizer/transcript.h"

namespace hearken {

// Widens spikes into intervals, by the rule of docs/methods.md. Words that were not said are left
// out. A unit's confidence is its highest probability, and a word's that of its least sure unit.
Transcript DrawBoundaries(std::span<const TextWord> words, const Alignment& alignment,
                          const FrameCosts& costs, const TokenList& tokens, double frame_shift);

}  // namespace hearken
