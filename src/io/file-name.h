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

// The extended file name of a path that ends in a name of our choosing, as "DIR/words.txt" does.
// However it starts, it is then neither a command nor a table.
std::string AsFileName(const std::string& path);

// For a name that stood in an scp file. Throws if it is a command, and the environment variable
// HEARKEN_NO_SCP_PIPES is set.
void RequireAllowedInScript(const FileName& name);

}  // namespace hearken
