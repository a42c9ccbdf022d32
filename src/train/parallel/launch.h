#pragma once
#include <functional>

#include "matrix/open-backend.h"
#include "train/parallel/ranks.h"

namespace hearken {

// How many ranks the launcher says there are, without asking MPI.
int LaunchedRanks();

// Runs `body` as one of the ranks that mpirun or srun has started, or else alone. The device
// options that it gets share out a machine's cores and GPUs among the ranks there.
void RunOnRanks(const RankOptions& options, BackendOptions device,
                const std::function<void(Ranks&, const BackendOptions&)>& body);

}  // namespace hearken
