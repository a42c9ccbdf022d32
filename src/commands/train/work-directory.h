#pragma once
#include <string>

#include "train/trainer.h"

// Where hearken train keeps its work: work/ in the model directory.
namespace hearken {

// Absolute, since indexes of archives hold it, and no absolute path is taken for a command.
std::string WorkDirectory(const std::string& model_dir);

bool HoldsCheckpoint(const std::string& work);

// Where a frozen encoder's features are, and whether the run is on those.
std::string FeatureCacheIn(const std::string& work);
bool HoldsRunOnEncoder(const std::string& work);

// Whether its checkpoint is of a run on the features in work/feats, which is how checkpoints of
// version 2 were made.
bool HoldsRunOnFeatures(const std::string& work);

// Points the indexes of such a run at its archives, in case the directory has been moved.
void RelocateFeatures(const std::string& work);

TrainerPaths PathsIn(const std::string& work);

// Only an empty directory, or one from an earlier run, may be written in. `source` is the model of
// --init or --from, or empty.
void CheckDestination(const std::string& model_dir, const std::string& source);

}  // namespace hearken
