#include "matrix/cuda/nccl-sum.h"

#if __has_include(<nccl.h>)
#include <dlfcn.h>
#include <nccl.h>

#include <cstring>
#include <deque>
#include <utility>

#include "matrix/cuda/launch.h"
#include "matrix/cuda/resources.h"
#include "matrix/device-buffer.h"

namespace hearken::cuda {
namespace {

class Library {
 public:
  Library() {
    // One that is in the process already comes first.
    if (dlsym(handle_, "ncclAllReduce") == nullptr) {
      handle_ = dlopen("libnccl.so.2", RTLD_NOW | RTLD_LOCAL);
      if (handle_ == nullptr) throw Error("{}; add NCCL's folder to LD_LIBRARY_PATH", dlerror());
    }
    Find("ncclGetUniqueId", get_unique_id);
    Find("ncclCommInitRankConfig", init_rank);
    Find("ncclCommAbort", abort);
    Find("ncclCommGetAsyncError", get_async_error);
    Find("ncclAllReduce", all_reduce);
    Find("ncclGetErrorString", get_error_string_);
  }

  void Require(ncclResult_t result, const char* action) const {
    if (result == ncclSuccess || result == ncclInProgress) return;
    throw Error("NCCL failed while {}: {}; NCCL_DEBUG=WARN tells more", action,
                get_error_string_(result));
  }

  decltype(&ncclGetUniqueId) get_unique_id = nullptr;
  decltype(&ncclCommInitRankConfig) init_rank = nullptr;
  decltype(&ncclCommAbort) abort = nullptr;
  decltype(&ncclCommGetAsyncError) get_async_error = nullptr;
  decltype(&ncclAllReduce) all_reduce = nullptr;

 private:
  template <typename Function>
  void Find(const char* name, Function& function) const {
    function = reinterpret_cast<Function>(dlsym(handle_, name));
    if (function == nullptr) throw Error("libnccl.so.2 lacks {}; use NCCL 2.14 or later", name);
  }

  void* handle_ = RTLD_DEFAULT;
  decltype(&ncclGetErrorString) get_error_string_ = nullptr;
};

const Library& Nccl() {
  static const Library library;
  return library;
}

// Aborts, since ncclCommDestroy would wait for sums that a failed rank never joins.
struct AbortCommunicator {
  void operator()(ncclComm_t communicator) const { Nccl().abort(communicator); }
};
using Communicator = std::unique_ptr<ncclComm, AbortCommunicator>;

// The sums run on a stream of their own, into a second row. One thread uses it.
class NcclSum final : public RankSum {
 public:
  // It joins last, as to leave again could wait for the other ranks.
  NcclSum(Backend& backend, cudaStream_t ops, DeviceView row, const ncclUniqueId& id, int rank,
          int ranks)
      : ops_(ops), row_(row), sums_(backend) {
    sums_.Resize(1, row.cols());
    // Otherwise a rank that fails would leave the others inside NCCL for ever.
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = 0;
    ncclComm_t communicator = nullptr;
    const ncclResult_t result = Nccl().init_rank(&communicator, ranks, id, rank, &config);
    communicator_.reset(communicator);
    Nccl().Require(result, "starting");
  }

  void Start(int first, int count) override {
    Check(cudaEventRecord(ready_.get(), ops_), "exchanging gradients");
    Check(cudaStreamWaitEvent(stream_.get(), ready_.get(), 0), "exchanging gradients");
    parts_.emplace_back(first, count);
    HandOver();
  }

  bool Done() override {
    if (!HandOver()) return false;
    const cudaError_t status = cudaStreamQuery(stream_.get());
    if (status == cudaErrorNotReady) return false;
    Check(status, "exchanging gradients");
    has_summed_ = true;
    return true;
  }

  void Collect() override {
    Check(cudaMemcpyAsync(row_.data(), sums_.view().data(), row_.size() * sizeof(float),
                          cudaMemcpyDeviceToDevice, ops_),
          "exchanging gradients");
  }

 private:
  // NCCL takes a part only once it has queued the last. Returns whether it has queued them all.
  bool HandOver() {
    const char* action = has_summed_ ? "exchanging gradients"
                                     : "connecting the GPUs, of which each rank needs its own";
    for (;; parts_.pop_front()) {
      // A broken connection shows only here; its stream would never finish.
      ncclResult_t state = ncclSuccess;
      Nccl().Require(Nccl().get_async_error(communicator_.get(), &state), action);
      Nccl().Require(state, action);
      if (state == ncclInProgress) return false;
      if (parts_.empty()) return true;
      const auto [first, count] = parts_.front();
      Nccl().Require(
          Nccl().all_reduce(row_.Cols(first, count).data(), sums_.view().Cols(first, count).data(),
                            count, ncclFloat32, ncclSum, communicator_.get(), stream_.get()),
          action);
    }
  }

  std::deque<std::pair<int, int>> parts_;  // The first column and the count of each.
  bool has_summed_ = false;
  cudaStream_t ops_;
  DeviceView row_;
  DeviceBuffer sums_;
  Stream stream_ = MakeStream();
  Event ready_ = MakeEvent();
  Communicator communicator_;  // Last: freeing the sums waits for its work.
};

}  // namespace

void LoadNccl() { Nccl(); }

std::string NewNcclId() {
  ncclUniqueId id;
  Nccl().Require(Nccl().get_unique_id(&id), "starting");
  return {id.internal, sizeof(id.internal)};
}

std::unique_ptr<RankSum> JoinNccl(Backend& backend, cudaStream_t ops, const std::string& id,
                                  int rank, int ranks, DeviceView row) {
  ncclUniqueId unique;
  HEARKEN_CHECK(id.size() == sizeof(unique.internal));
  std::memcpy(unique.internal, id.data(), id.size());
  return std::make_unique<NcclSum>(backend, ops, row, unique, rank, ranks);
}

}  // namespace hearken::cuda

#else

namespace hearken::cuda {
namespace {

Error NoNccl() {
  return Error("nccl.h was missing when Hearken was built; install NCCL and build afresh");
}

}  // namespace

void LoadNccl() { throw NoNccl(); }

std::string NewNcclId() { throw NoNccl(); }

std::unique_ptr<RankSum> JoinNccl(Backend&, cudaStream_t, const std::string&, int, int,
                                  DeviceView) {
  throw NoNccl();
}

}  // namespace hearken::cuda

#endif
