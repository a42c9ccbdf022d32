#include "datadir/field-map.h"

#include <limits>

#include "base/strings.h"
#include "io/line-reader.h"
#include "io/output.h"

namespace hearken {
namespace {

// The first and last fields, counting from 1.
std::pair<size_t, size_t> ParseFields(std::string_view text) {
  const std::vector<std::string_view> ends = Split(text, '-');
  const auto parse = [](std::string_view end, int if_empty) {
    return end.empty() ? if_empty : ParseNumber<int>(end).value_or(0);
  };
  const int first = parse(ends.front(), 1);
  const int last = parse(ends.back(), std::numeric_limits<int>::max());
  if (ends.size() > 2 || first < 1 || last < first) {
    throw UsageError("--field must be like 2, 2-4 or 2-, counting from 1, not '{}'", text);
  }
  return {first, last};
}

}  // namespace

void FieldMapOptions::Register(Options& options) {
  options.Add(
      "field", &field,
      "The fields to map, counting from 1: as in 3, 2-4, or 2- for all but the key. Also -f.");
}

void MapFields(const std::string& in, const std::string& out, const FieldMapOptions& options,
               const std::function<std::string(std::string_view)>& map) {
  const auto [first, last] = ParseFields(options.field);
  LineReader lines(in);
  Output output(out);
  std::string mapped;
  while (lines.Next()) {
    mapped.clear();
    size_t field = 0;
    for (const std::string_view word : SplitText(lines.line())) {
      ++field;
      try {
        mapped += field >= first && field <= last ? map(word) : std::string(word);
      } catch (Error& error) {
        error.AddContext(fmt::format("{}: field {}", lines.Where(), field));
        throw;
      }
      mapped += ' ';
    }
    if (mapped.empty()) continue;  // The line has only spaces such as U+00A0.
    mapped.back() = '\n';
    output.Write(mapped);
  }
  output.Close();
}

}  // namespace hearken
