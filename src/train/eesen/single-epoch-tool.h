#pragma once
#include "base/tool.h"
#include "train/eesen/single-epoch.h"

namespace hearken {

// The command line that Eesen's four trainers share: features, labels, a model and the model to
// write. The tool has described itself and registered the options that are its own.
void RunSingleEpochTool(CommandLine& cli, SingleEpochOptions& options);

}  // namespace hearken
