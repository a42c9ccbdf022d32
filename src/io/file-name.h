#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hearken {

// One of Kaldi's extended file names, taken apart.
struct FileName {
  enum class Kind { kStandardStream, kCommand, kPath };

  // "-" or "", "command |", "path:offset" or a path.
  static FileName ForInput(std::string_view name);

  // "-" or "", "| command" or a path.
  static FileName ForOutput(std::string_view name);

  Kind kind = Kind::kStandardStream;
  std::string text;  // The command or the path.
  std::optional<int64_t> offset;
};

}  // namespace hearken
