#pragma once

// What make knew when it built this program; tools/make/compile.mk writes the definitions.
namespace hearken {

// The release and a checksum of the headers that its modules share, as in "0.1.0+3fa9c1d2".
const char* BuildVersion();

// "release", "debug", "asan" or "tsan".
const char* BuildVariant();

// "area/tool" for each tool, in order, with spaces between.
const char* BuiltTools();

}  // namespace hearken
