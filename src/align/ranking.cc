#include "align/ranking.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"

namespace hearken {

// A spreadsheet may be set to split at commas or semicolons too, so a formula could start after
// one.
std::string FormatCell(std::string_view text) {
  constexpr int kMostCharacters = 500;
  constexpr std::string_view kRisky = "=+-@\"";
  std::string cell;
  bool at_start = true;
  for (int count = 0; !text.empty() && count < kMostCharacters; ++count) {
    const int length = Utf8CharacterLength(text);
    const bool is_blank = static_cast<unsigned char>(text[0]) <= ' ';
    if (at_start && kRisky.find(text[0]) != std::string_view::npos) cell += '\'';
    cell += is_blank ? " " : length == 0 ? "\ufffd" : text.substr(0, length);
    at_start = text[0] == ',' || text[0] == ';' || (at_start && is_blank);
    text.remove_prefix(std::max(length, 1));
  }
  return text.empty() ? cell : cell + "\u2026";
}

std::string FormatRanking(std::vector<Suspect> suspects) {
  std::ranges::stable_sort(suspects, std::greater(), &Suspect::score);
  std::string table =
      fmt::format("{}score\tkey\tstart\tend\tword\ttext\theard\ttranscript\n", kSpreadsheetMark);
  for (const Suspect& row : suspects) {
    table += fmt::format("{:.1f}\t{}\t{:.2f}\t{:.2f}\t{}\t{}\t{}\t{}\n", row.score,
                         FormatCell(row.key), row.start, row.end, row.word, FormatCell(row.text),
                         FormatCell(row.heard), FormatCell(row.transcript));
  }
  return table;
}

}  // namespace hearken
