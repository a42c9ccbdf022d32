#pragma once
#include <memory>
#include <string_view>

#include "io/byte-stream.h"
#include "io/input.h"

namespace hearken {

inline constexpr std::string_view kGzipMagic = "\x1F\x8B\x08";

// Takes any number of gzip members, as `cat a.gz b.gz` makes.
std::unique_ptr<ByteSource> Inflate(Input compressed);

std::unique_ptr<ByteSink> Deflate(std::unique_ptr<ByteSink> compressed);

}  // namespace hearken
