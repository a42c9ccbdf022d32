#pragma once

namespace hearken {

// Prints what this installation has and lacks, with a remedy for each fault, and then throws
// if there was one. A machine with no GPU has no fault in that.
void ExamineInstallation();

}  // namespace hearken
