#pragma once

#include <span>
#include <string>
#include <vector>

#include "align/pieces.h"

// One recording's pieces, as hearken train keeps them in work/cuts: a line of numbers for each.
namespace hearken {

void WriteCuts(const std::string& path, std::span<const Piece> pieces);

// For a text of so many words.
std::vector<Piece> ReadCuts(const std::string& path, double words);

}  // namespace hearken
