#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace hearken {

// Without a byte order mark, Excel does not read a table as UTF-8.
inline constexpr std::string_view kSpreadsheetMark = "\ufeff";

// A cell of such a table: on one line, of bounded length, and never taken for a formula.
std::string FormatCell(std::string_view text);

// A row of ranking.tsv.
struct Suspect {
  double score = 0;
  std::string key;
  double start = 0;  // Seconds.
  double end = 0;
  size_t word = 0;  // From 1.
  std::string text;
  std::string heard;
  std::string transcript;  // Its file, and perhaps its line.
};

// A title row, and then the suspects, the worst first. No cell can be taken for a formula.
std::string FormatRanking(std::vector<Suspect> suspects);

}  // namespace hearken
