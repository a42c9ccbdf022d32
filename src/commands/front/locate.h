#pragma once
#include <string>
#include <string_view>

// Where the parts are, in a checkout or an installation.
namespace hearken {

// `part` is tools, steps, utils, egs, path.sh, docs or cuda-module. Throws if it is missing.
std::string LocatePart(std::string_view part);

// A line for each part that is there: its name and its path.
std::string DescribeParts();

}  // namespace hearken
