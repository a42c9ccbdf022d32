#pragma once
#include <memory>
#include <string>

#include "matrix/ops.h"

namespace hearken {

// Adds up a row of device memory over the ranks of a job, a part at a time, beside the backend's
// work. The row keeps its values until Collect, so a part may be started again.
class RankSum {
 public:
  virtual ~RankSum() = default;

  // Takes these columns as the ops so far leave them. All ranks start the same parts in the same
  // order.
  virtual void Start(int first, int count) = 0;

  // Whether every part that was started has arrived. Does not wait.
  virtual bool Done() = 0;

  // Once every column is done, replaces the row with the sums.
  virtual void Collect() = 0;
};

// What a backend also is, if NCCL can reach its memory.
class NcclDevice {
 public:
  virtual ~NcclDevice() = default;

  // Throws, with the reason, if this build or machine has no NCCL.
  virtual void LoadNccl() = 0;

  // One rank makes the id, and all join with it. That waits for nobody: the ranks are connected
  // when their first sum is done.
  virtual std::string NewNcclId() = 0;
  virtual std::unique_ptr<RankSum> JoinNccl(const std::string& id, int rank, int ranks,
                                            DeviceView row) = 0;
};

}  // namespace hearken
