#pragma once
#include <string>

#include "base/options.h"

// An option file that one tool writes for another. Its first line is --format-version=N.
namespace hearken {

// Sets the options' variables. A version above `newest` is an Error that says so.
void ReadVersionedConfig(const std::string& path, int newest, Options options);

void WriteVersionedConfig(const std::string& path, int version, const Options& options);

}  // namespace hearken
