#include "corpus/delimited.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/strings.h"
#include "io/limits.h"

namespace hearken {
namespace {

// If a quoted cell starts `text`, takes it off, up to the delimiter or line end.
std::optional<std::string> TakeQuoted(std::string_view& text, char delimiter) {
  size_t at = text.find_first_not_of(' ');
  if (at == text.npos || text[at] != '"') return std::nullopt;
  std::string cell;
  while (true) {
    const size_t quote = text.find('"', at + 1);
    if (quote == text.npos) return std::nullopt;
    cell += text.substr(at + 1, quote - at - 1);
    at = quote + 1;
    if (at == text.size() || text[at] != '"') break;
    cell += '"';
  }
  at = std::min(text.find_first_not_of(' ', at), text.size());
  if (at < text.size() && text[at] != delimiter && text[at] != '\n') return std::nullopt;
  // No sentence holds a tab or a bar, so these quotes belong to different cells.
  if ((delimiter == '\t' || delimiter == '|') && cell.find(delimiter) != cell.npos) {
    return std::nullopt;
  }
  text.remove_prefix(at);
  return cell;
}

}  // namespace

std::vector<DelimitedRow> SplitDelimited(std::string_view text, char delimiter, size_t max_rows) {
  const std::string ends{delimiter, '\n'};
  std::vector<DelimitedRow> rows;
  for (int64_t line = 1; !text.empty() && rows.size() < max_rows; ++line) {
    DelimitedRow row{line, {}};
    for (bool more = true; more;) {
      if (row.cells.size() == kMostFields)
        RefuseExcess(kMostFields, fmt::format("cells on line {}", row.line));
      if (std::optional<std::string> quoted = TakeQuoted(text, delimiter)) {
        line += std::ranges::count(*quoted, '\n');
        row.cells.push_back(*std::move(quoted));
      } else {
        text.remove_prefix(row.cells.emplace_back(text.substr(0, text.find_first_of(ends))).size());
      }
      more = text.starts_with(delimiter);
      if (!text.empty()) text.remove_prefix(1);
    }
    while (!row.cells.empty() && Trim(row.cells.back()).empty()) row.cells.pop_back();
    if (!row.cells.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace hearken
