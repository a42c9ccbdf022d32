#pragma once
#include <span>
#include <string_view>
#include <vector>

#include "matrix/matrix.h"

namespace hearken {

// Reads a list such as "0,24-22,3-12". A range includes both ends, and may run backwards. Throws
// UsageError.
std::vector<int> ParseColumns(std::string_view selection);

// Those columns, in that order. Throws Error if one is past the last.
Matrix SelectColumns(ConstMatrixView feats, std::span<const int> columns);

}  // namespace hearken
