#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/line-reader.h"

namespace hearken {

// One line of an scp file.
struct ScriptEntry {
  std::string key;
  std::string location;  // An extended file name, perhaps with a range after it.
  int64_t line_number = 0;
};

// A trimmed line's first word, and the rest.
std::pair<std::string_view, std::string_view> SplitKey(std::string_view line);

// Opens an scp file by extended file name. An archive in its place is an error that says so.
LineReader OpenScript(const std::string& name);

// The entry on the reader's current line. A key without a location is an error.
ScriptEntry ParseScriptLine(const LineReader& lines);

// A whole scp file, with look-up by key.
class ScriptFile {
 public:
  // By extended file name. A repeated key is an error.
  explicit ScriptFile(const std::string& name);

  const std::string& name() const { return name_; }

  // In the file's order.
  const std::vector<ScriptEntry>& entries() const { return entries_; }

  // Null if the key is not listed.
  const ScriptEntry* Find(std::string_view key) const;

 private:
  std::string name_;
  std::vector<ScriptEntry> entries_;
  std::vector<size_t> by_key_;  // Indices of entries_.
};

}  // namespace hearken
