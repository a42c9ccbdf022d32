#pragma once
#include <memory>

#include "matrix/backend.h"
#include "matrix/rank-sum.h"
#include "train/parallel/ranks.h"

namespace hearken {

// Sums `row` with NCCL if every rank has a GPU and that works, and otherwise with MPI, through a
// copy on the host. Says which.
std::unique_ptr<RankSum> ConnectRanks(Ranks& ranks, Backend& backend, DeviceView row);

}  // namespace hearken
