#include "table/script-file.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/strings.h"

namespace hearken {
namespace {

Error NotAScript(std::string_view where) {
  return Error("{}: this is an archive, not a list of files; read it with ark:", where);
}

}  // namespace

std::pair<std::string_view, std::string_view> SplitKey(std::string_view line) {
  const size_t size = std::find_if(line.begin(), line.end(), IsSpace) - line.begin();
  return {line.substr(0, size), Trim(line.substr(size))};
}

LineReader OpenScript(const std::string& name) {
  Input input(name);
  input.DecodeByMark();
  const std::string_view start = input.PeekSome();
  const std::string_view value = SplitKey(Trim(start.substr(0, start.find('\n')))).second;
  // Kaldi's binary mark, OpenFst's magic number, or the size field of WAV audio.
  const bool is_binary = value.starts_with(std::string_view("\0B", 2)) ||
                         value.starts_with("\xD6\xFD") ||
                         (value.starts_with("RIFF") && value.find('\0') != std::string_view::npos);
  const bool is_numbers = value.find_first_not_of("0123456789.- \t") == std::string_view::npos;
  if (is_binary || (is_numbers && !start.empty() && name.ends_with(".ark"))) {
    throw NotAScript(input.name());
  }
  return LineReader(std::move(input));
}

ScriptEntry ParseScriptLine(const LineReader& lines) {
  const auto [key, location] = SplitKey(lines.line());
  if (location.empty()) {
    throw Error("{}: '{}' stands alone; each line needs a key, then a file or a command",
                lines.Where(), Printable(key));
  }
  if (location == "[" || location.starts_with("[ ")) {
    throw NotAScript(lines.Where());
  }
  return {std::string(key), std::string(location), lines.line_number()};
}

ScriptFile::ScriptFile(const std::string& name) {
  LineReader lines = OpenScript(name);
  name_ = lines.name();
  while (lines.Next()) entries_.push_back(ParseScriptLine(lines));
  by_key_.resize(entries_.size());
  std::iota(by_key_.begin(), by_key_.end(), 0);
  std::stable_sort(by_key_.begin(), by_key_.end(),
                   [&](size_t a, size_t b) { return entries_[a].key < entries_[b].key; });
  for (size_t i = 1; i < by_key_.size(); ++i) {
    const ScriptEntry& first = entries_[by_key_[i - 1]];
    const ScriptEntry& second = entries_[by_key_[i]];
    if (first.key == second.key) {
      throw Error("{}:{}: duplicate key {}, also on line {}; remove or rename one of them", name_,
                  second.line_number, second.key, first.line_number);
    }
  }
}

const ScriptEntry* ScriptFile::Find(std::string_view key) const {
  const auto found = std::partition_point(by_key_.begin(), by_key_.end(),
                                          [&](size_t index) { return entries_[index].key < key; });
  return found != by_key_.end() && entries_[*found].key == key ? &entries_[*found] : nullptr;
}

}  // namespace hearken
