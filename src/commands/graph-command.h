#pragma once
#include <string>

#include "recognizer/graphs/graph-build.h"

namespace hearken {

// `hearken graph`. `directory` is a graph directory, new or not, or a model directory, whose graph
// is then meant. A graph that is replaced leaves its weights to the new one.
void RunGraphCommand(GraphBuildOptions options, std::string directory);

// Throws UsageError if `directory` is no graph directory but holds files of the same names.
void RequireGraphDestination(const std::string& directory);

}  // namespace hearken
