#include "base/enum-names.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/strings.h"

namespace hearken {

std::string_view NameAt(std::string_view names, int index) { return SplitWords(names).at(index); }

int FindName(std::string_view names, std::string_view text, std::string_view what) {
  const std::vector<std::string_view> list = SplitWords(names);
  const auto found = std::ranges::find(list, AsciiLower(text));
  if (found != list.end()) return static_cast<int>(found - list.begin());
  throw UsageError("{} must be {} or {}, not '{}'", what,
                   fmt::join(list.begin(), list.end() - 1, ", "), list.back(), Printable(text));
}

}  // namespace hearken
