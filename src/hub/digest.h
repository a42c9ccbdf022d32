#pragma once
#include <string>
#include <string_view>

namespace hearken {

// Whether the text is so many hexadecimal digits, in lower case.
bool IsHex(std::string_view text, size_t digits);

// Whether a file has the hash that the hub gives as its ETag: the SHA-256 of a large file, or
// Git's SHA-1 of a small one.
bool MatchesEtag(const std::string& path, std::string_view etag);

}  // namespace hearken
