#pragma once
#include <memory>
#include <string_view>

#include "base/text-decoder.h"
#include "io/byte-stream.h"
#include "io/input.h"

namespace hearken {

// Delivers the text as UTF-8.
std::unique_ptr<ByteSource> DecodeText(Input encoded, TextDecoder decoder);

// Joining files leaves their marks in the middle, so this is applied to every line.
std::string_view WithoutByteOrderMark(std::string_view text);

// Throws, with the remedy, unless `text` is UTF-8 without zero bytes.
void RequireUtf8(std::string_view text);

}  // namespace hearken
