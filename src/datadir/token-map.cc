#include "datadir/token-map.h"

#include <unordered_map>

#include "base/counted.h"
#include "base/log.h"
#include "base/strings.h"
#include "io/line-reader.h"

namespace hearken {
namespace {

using TokenMap = std::unordered_map<std::string, std::string>;

// A lexicon with variants is a usual map, so a repeated key is no error.
TokenMap ReadTokenMap(const std::string& name) {
  TokenMap map;
  int64_t repeats = 0;
  std::string first_repeat;
  for (LineReader lines(name); lines.Next();) {
    const std::vector<std::string_view> words = SplitText(lines.line());
    if (words.empty()) continue;
    std::string value;
    for (size_t i = 1; i < words.size(); ++i) value.append(i > 1 ? " " : "").append(words[i]);
    const auto [entry, is_new] = map.try_emplace(std::string(words[0]), value);
    if (is_new || entry->second == value) continue;
    entry->second = value;
    if (repeats++ == 0) first_repeat = fmt::format("{}: '{}'", lines.Where(), Printable(words[0]));
  }
  if (repeats > 0) {
    LogWarning("{} is mapped again, and its last line counts ({} in all)", first_repeat,
               Counted(repeats, "repeated key"));
  }
  return map;
}

}  // namespace

void ApplyTokenMap(const std::string& map, const std::string& in, const FieldMapOptions& options,
                   bool permissive) {
  const auto is_standard_input = [](const std::string& name) {
    return name.empty() || name == "-";
  };
  if (is_standard_input(map) && is_standard_input(in)) {
    throw UsageError("the map and the text cannot both be standard input; name a file for one");
  }
  const TokenMap tokens = ReadTokenMap(map);
  int64_t kept = 0;
  std::string first_kept;
  MapFields(in, "-", options, [&](std::string_view word) {
    std::string key(word);
    if (const auto found = tokens.find(key); found != tokens.end()) return found->second;
    if (!permissive) {
      throw Error("'{}' is not in {}; add it, or see --permissive and --field", Printable(word),
                  map);
    }
    if (kept++ == 0) first_kept = Printable(word);
    return key;
  });
  if (kept > 0) {
    LogWarning("kept {} that {} lacks, starting with '{}'", Counted(kept, "field"), map,
               first_kept);
  }
}

}  // namespace hearken
