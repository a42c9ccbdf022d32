#pragma once
#include <string>

// What no tool may destroy: its own inputs, and recordings. Every file that is written or removed
// passes through here.
namespace hearken {

// Throws UsageError if `path` is one of those. A tool with long work ahead asks first.
void RequireReplaceable(const std::string& path);

// The same once the new contents are in the file `replacement`. An input may be written again
// unchanged, and audio that the tool did not read may be replaced by audio.
void RequireReplaceableBy(const std::string& path, const std::string& replacement);

}  // namespace hearken
