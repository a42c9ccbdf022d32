#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "io/directory-lock.h"
#include "train/trainer.h"

// Where hearken train keeps its work: work/ in the model directory.
namespace hearken {

// Absolute, since indexes of archives hold it, and no absolute path is taken for a command.
std::string WorkDirectory(const std::string& model_dir);

// A file of the model directory, by the name that the user typed, and so fit for messages.
std::string PathInModel(const std::string& model_dir, std::string_view name);

// Keeps other runs out. A run that fails before it writes anything leaves no directory behind.
class WorkLock {
 public:
  // Locks the directory at once if it exists, unless the run will write nothing.
  WorkLock(std::string work, bool dry_run);

  // Makes and locks the directory, and from then on copies the log to its train.log.
  void Acquire();

 private:
  std::string work_;
  std::optional<DirectoryLock> lock_;
  bool copies_log_ = false;
};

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

// For a checkpoint of other data than this run's.
Error OtherCorpusError(const std::string& model_dir, bool has_encoder);

// Only an empty directory, or one from an earlier run, may be written in. `source` is the model of
// --init or --from, or empty.
void CheckDestination(const std::string& model_dir, const std::string& source);

}  // namespace hearken
