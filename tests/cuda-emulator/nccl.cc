// NCCL's sum between processes of one machine, through files in a folder under TMPDIR. If that
// folder cannot be made, NCCL fails to start. As with the real one, starting takes every rank, each
// on a GPU of its own, and a call may return before NCCL has queued its work.
#include "nccl.h"

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "internals.h"

using namespace hearken::emulator;

struct ncclComm {
  std::string Path(int64_t sum, int sender) const {
    return fmt::format("{}/{}.{}", folder, sum, sender);
  }

  std::string folder;
  int rank = 0;
  int ranks = 0;
  int64_t sums = 0;
  ncclResult_t state = ncclInProgress;
  std::function<void()> unqueued = {};                            // The last call's work.
  std::shared_ptr<bool> aborted = std::make_shared<bool>(false);  // Shared with queued work.
};

namespace {

void Send(const ncclComm& group, const void* source, size_t bytes) {
  const std::string path = group.Path(group.sums, group.rank);
  std::ofstream(path + ".new", std::ios::binary)
      .write(static_cast<const char*>(source), static_cast<std::streamsize>(bytes));
  std::filesystem::rename(path + ".new", path);
}

bool AllHaveSent(const ncclComm& group) {
  for (int sender = 0; sender < group.ranks; ++sender) {
    if (!std::filesystem::exists(group.Path(group.sums, sender))) return false;
  }
  return true;
}

void Add(const ncclComm& group, float* target, size_t count) {
  std::vector<float> part(count);
  for (int sender = 0; sender < group.ranks; ++sender) {
    const std::string path = group.Path(group.sums, sender);
    if (std::filesystem::file_size(path) != count * sizeof(float)) {
      Fault("ranks {} and {} are in sums of different sizes", sender, group.rank);
    }
    std::ifstream(path, std::ios::binary)
        .read(reinterpret_cast<char*>(part.data()),
              static_cast<std::streamsize>(count * sizeof(float)));
    for (size_t i = 0; i < count; ++i) target[i] = (sender == 0 ? 0 : target[i]) + part[i];
  }
  // Whoever has sent this part has read the last.
  std::filesystem::remove(group.Path(group.sums - 1, group.rank));
}

}  // namespace

const char* ncclGetErrorString(ncclResult_t result) {
  return result == ncclSystemError ? "unhandled system error" : "invalid usage";
}

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  std::error_code error;
  std::string folder = std::filesystem::temp_directory_path(error) / "nccl.XXXXXX";
  *id = {};
  if (error || folder.size() >= sizeof(id->internal) || mkdtemp(folder.data()) == nullptr) {
    return ncclSystemError;
  }
  folder.copy(id->internal, folder.size());
  return ncclSuccess;
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t* communicator, int ranks, ncclUniqueId id, int rank,
                                    ncclConfig_t* config) {
  if (rank < 0 || rank >= ranks || !std::filesystem::is_directory(id.internal)) {
    return ncclInvalidUsage;
  }
  const std::string_view fault = rank == 1 ? Variable("EMULATED_NCCL_FAULT") : "";
  if (fault == "fail") return ncclSystemError;
  *communicator = new ncclComm{id.internal, rank, ranks};
  const int device = CurrentDevice();
  if (fault != "vanish") Send(**communicator, &device, sizeof(device));
  ncclResult_t state = ncclInProgress;
  while (config->blocking != 0 && state == ncclInProgress)
    ncclCommGetAsyncError(*communicator, &state);
  return state;
}

ncclResult_t ncclCommAbort(ncclComm_t communicator) {
  *communicator->aborted = true;
  delete communicator;
  return ncclSuccess;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t communicator, ncclResult_t* result) {
  ncclComm& group = *communicator;
  *result = group.state;
  if (group.unqueued) {
    std::exchange(group.unqueued, {})();
    group.state = ncclSuccess;
  } else if (group.state == ncclInProgress && AllHaveSent(group)) {
    std::set<int> devices;
    for (int sender = 0, device = 0; sender < group.ranks; ++sender) {
      std::ifstream(group.Path(0, sender), std::ios::binary)
          .read(reinterpret_cast<char*>(&device), sizeof(device));
      devices.insert(device);
    }
    group.state = std::ssize(devices) == group.ranks ? ncclSuccess : ncclInvalidUsage;
  }
  return ncclSuccess;
}

ncclResult_t ncclAllReduce(const void* source, void* target, size_t count, ncclDataType_t,
                           ncclRedOp_t, ncclComm_t communicator, cudaStream_t stream) {
  const size_t bytes = count * sizeof(float);
  if (bytes == 0) Fault("an empty sum");
  RequireDeviceMemory(source, bytes, "the source of a sum");
  RequireDeviceMemory(target, bytes, "the target of a sum");
  if (communicator->state != ncclSuccess) Fault("NCCL was called before it was ready");
  ++communicator->sums;
  const ncclComm group = *communicator;
  communicator->unqueued = [=] {
    Enqueue(stream, [=] {
      if (!*group.aborted) Send(group, source, bytes);
    });
    Enqueue(
        stream,
        [=] {
          if (!*group.aborted) Add(group, static_cast<float*>(target), count);
        },
        [=] { return *group.aborted || AllHaveSent(group); });
  };
  return communicator->state = ncclInProgress;
}
