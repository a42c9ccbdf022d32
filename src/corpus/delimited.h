#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hearken {

struct DelimitedRow {
  int64_t line = 0;                // Where it starts, from 1.
  std::vector<std::string> cells;  // Untrimmed, and without the blank ones at the end.
};

// Splits CSV or the like, whose lines end in '\n', into at most `max_rows` rows that are not blank.
// Quoting follows RFC 4180, but a quote that does not enclose a whole cell is plain text, since
// Common Voice and LJSpeech never escape theirs.
std::vector<DelimitedRow> SplitDelimited(std::string_view text, char delimiter,
                                         size_t max_rows = SIZE_MAX);

}  // namespace hearken
