#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "train/epoch-record.h"
#include "train/training-setup.h"

namespace hearken {

// What a run writes in its model directory, which it must have locked.
class RunFiles {
 public:
  // Clears away what would not match `state`, and writes what does not depend on training.
  RunFiles(const TrainingSetup& setup, const Checkpoint& state, bool finished);

  // Forgets the epochs after this one, which will be run again.
  void RewindTo(int epoch);
  void AddEpoch(const EpochRecord& record);

  // The checkpoint, and the best model so far, or if the run is finished the one that it keeps.
  void Save(const Checkpoint& state, bool finished) const;

  // The epoch whose model a finished run keeps.
  EpochRecord KeptEpoch(const Checkpoint& state) const;

  std::string Path(std::string_view name) const;

 private:
  void SetModelAside() const;
  void WriteModel(const Checkpoint& state, bool finished) const;

  const TrainingSetup& setup_;
  std::vector<EpochRecord> records_;
};

}  // namespace hearken
