#pragma once
#include <cuda_runtime_api.h>

#include <memory>
#include <string>

#include "matrix/backend.h"
#include "matrix/rank-sum.h"

// NcclDevice's functions. NCCL is loaded only when they are called, so a machine with one GPU need
// not have it.
namespace hearken::cuda {

void LoadNccl();
std::string NewNcclId();

// `ops` is the stream of `backend`, whose device is the current one.
std::unique_ptr<RankSum> JoinNccl(Backend& backend, cudaStream_t ops, const std::string& id,
                                  int rank, int ranks, DeviceView row);

}  // namespace hearken::cuda
