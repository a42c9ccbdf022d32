#pragma once
#include <string>

namespace hearken {

// Prints what this installation has and lacks, with a remedy for each fault, and then throws
// if there was one. A machine with no GPU has no fault in that.
// With a path, it also runs the self-check afresh, and writes all there, with timings.
void CheckInstallation(const std::string& gpu_report);

}  // namespace hearken
