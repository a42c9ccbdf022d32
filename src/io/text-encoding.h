#pragma once
#include <memory>
#include <optional>
#include <string_view>

#include "base/utf16.h"
#include "io/byte-stream.h"
#include "io/input.h"

namespace hearken {

// Delivers UTF-16 as UTF-8.
std::unique_ptr<ByteSource> DecodeUtf16(Input encoded, Utf16 encoding);

// Joining files leaves their marks in the middle, so this is applied to every line.
std::string_view WithoutByteOrderMark(std::string_view text);

// Throws, with the remedy, unless `text` is UTF-8 without zero bytes.
void RequireUtf8(std::string_view text);

// The first character in UTF-8 `text` that looks like a space, or like nothing, but is not ASCII
// and so does not separate words.
std::optional<char32_t> FindUnicodeSpace(std::string_view text);

}  // namespace hearken
