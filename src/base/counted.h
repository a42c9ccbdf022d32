#pragma once

#include <fmt/format.h>

#include <concepts>
#include <string>
#include <string_view>

namespace hearken {

// "1 file" or "2 files". `plural` is for a noun that does not just add an s.
std::string Counted(std::integral auto count, std::string_view noun, std::string_view plural = {}) {
  if (count != 1 && !plural.empty()) return fmt::format("{} {}", count, plural);
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace hearken
