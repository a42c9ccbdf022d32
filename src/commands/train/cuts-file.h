#pragma once

#include <span>
#include <string>
#include <vector>

#include "align/pieces.h"

// One recording's pieces, as hearken train keeps them in work/cuts: a line for each, with its
// start and end in seconds, its first word and the one after its last, and why it is left out, or
// 0.
namespace hearken {

inline constexpr int kCutsFormatVersion = 1;

void WriteCuts(const std::string& path, std::span<const Piece> pieces);

// For a text of so many words.
std::vector<Piece> ReadCuts(const std::string& path, double words);

}  // namespace hearken
