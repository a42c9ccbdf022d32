#pragma once
#include <string>

#include "train/trainer.h"

// Where hearken train keeps its work: work/ in the model directory.
namespace hearken {

// Absolute, since indexes of archives hold it, and no absolute path is taken for a command.
std::string WorkDirectory(const std::string& model_dir);

TrainerPaths PathsIn(const std::string& work);

// Only an empty directory, or one from an earlier run, may be written in.
void CheckDestination(const std::string& model_dir, const std::string& init);

}  // namespace hearken
