#pragma once
#include <memory>

#include "matrix/backend.h"
#include "matrix/rank-sum.h"
#include "train/parallel/ranks.h"

namespace hearken {

// Sums `row` with NCCL if every rank has a GPU and that works, and otherwise with MPI, through a
// copy on the host. Says which.
std::unique_ptr<RankSum> ConnectRanks(Ranks& ranks, Backend& backend, DeviceView row);

// Whether a layer's all-reduce should run beside the backward pass of the layers below. Between the
// CPUs of one machine it has no transfer to hide, and would only take a core from that pass. Every
// rank must ask, and gets the same answer.
bool ShouldOverlapSums(Ranks& ranks, const Backend& backend);

}  // namespace hearken
