#pragma once
#include <string>

#include "commands/train/train-options.h"

namespace hearken {

// `hearken train`. `parsed` says which options the user gave.
void RunTrainCommand(const TrainCommandOptions& options, const Options& parsed,
                     const std::string& corpus, const std::string& model_dir);

}  // namespace hearken
